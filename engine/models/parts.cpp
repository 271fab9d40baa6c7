#include "engine/models/parts.h"

#include <cmath>
#include <utility>

namespace cosift {

double weighted_samples(const Communicator& comm, const Family& family) {
  return real(comm.sum((family.weights().array() > 0).count()));
}

PartFit PartFit::of(const RidgeProblem& problem, const WarmStart& start, Route route,
                    const Control& control) {
  const Posterior last = laplace(problem, start, route, Purpose::result, control);
  Array variances = problem.variances.array() * (1 - last.determined_shares.array());
  double freedom = INFINITY;
  if (problem.family.traits().has_noise_scale) {
    freedom =
        weighted_samples(problem.design.comm(), problem.family) - last.determined_shares.sum();
    variances *= freedom > 0 ? 2 * last.loss / freedom : NAN;
  }
  return {problem.design, last.mode.coefficients, variances.sqrt(), last.converged, freedom};
}

int part_count(const TrainingSet& training) {
  return training.outcome.class_count() > 2 ? training.outcome.class_count() : 1;
}

Family part_family(const TrainingSet& training, int part, ResponseScale response) {
  if (part_count(training) == 1) return joint_family(training, response);
  const Array labels = to_vector(converted<double>(training.outcome.labels));
  return {training.samples.comm,
          Logistic{(labels == part).cast<double>(), sample_weights(training)}};
}

Parts::Parts(const TrainingSet& training)
    : training_(training),
      units_(Standardisation::of(training)),
      design_(units_.design(training)),
      fit_{{training.outcome.class_count(), std::vector<LinearPredictor>(part_count(training)),
            part_count(training) > 1 ? Link::logistic : joint_link(training)}} {}

Family Parts::family(Index part) const {
  return part_family(training_, static_cast<int>(part), units_.response);
}

void Parts::set(Index part, const PartFit& fitted) {
  fit_.model.parts[part] = units_.on_input_scale(
      fitted.design.feature_ids(), fitted.coefficients, fitted.std_errors,
      training_.outcome.class_count() == 2 ? training_.outcome.positive : static_cast<int>(part));
  if (training_.outcome.kind == OutcomeKind::survival)
    set_baselines(fit_.model, training_, family(part), fitted.design.times(fitted.coefficients));
  fit_.converged = fit_.converged && fitted.converged;
  fit_.model.parts[part].lambda = fitted.lambda;
  fit_.add_tables(part, fitted.tables);
}

Fit Parts::fit_each(const Control& control, const PartFitter& fit_part) {
  for (Index part = 0; part < count(); ++part)
    set(part, fit_part(design_, family(part), control.step(part, count())));
  return fit_;
}

Link joint_link(const TrainingSet& set) {
  if (set.outcome.kind == OutcomeKind::survival) return Link::log_hazard;
  if (set.outcome.kind == OutcomeKind::continuous) return Link::identity;
  return set.outcome.class_count() > 2 ? Link::softmax : Link::logistic;
}

void set_baselines(LinearModel& model, const TrainingSet& set, const Family& family,
                   const Matrix& margins) {
  const Cox& cox = std::get<Cox>(family.likelihood());
  const auto add = [&](const Cox& stratified) {
    const std::vector<int> mine = distinct(stratified.strata);
    for (const int stratum : cox.comm.all_gather(std::span(mine))) model.by_stratum[stratum] = {};
    const std::vector<double> cumulative = stratified.baseline(margins);
    for (std::size_t k = 0; k < cumulative.size(); ++k) {
      BaselineHazard& own = model.by_stratum[stratified.set_strata[k]];
      own.times.push_back(stratified.event_times[k]);
      own.cumulative.push_back(cumulative[k]);
    }
  };
  const auto regrouped = [&](std::vector<int> strata) {
    return Cox::of(cox.comm, cox.times, cox.events, cox.weights, std::move(strata), cox.offsets);
  };
  if (cox.comm.sum(std::ssize(set.outcome.strata)) == 0) {
    model.baseline = {cox.event_times, cox.baseline(margins)};
    return;
  }
  add(cox);
  if (cox.comm.sum(std::ssize(set.outcome.studies)) > 0) {
    std::vector<int> levels = set.outcome.strata;
    for (int& stratum : levels) stratum = across_studies(stratum);
    add(regrouped(std::move(levels)));
  }
  const Cox together = regrouped({});
  model.baseline = {together.event_times, together.baseline(margins)};
}

}  // namespace cosift
