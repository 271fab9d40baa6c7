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
    fit_.model.baseline = baseline_hazard(family(part), fitted.design.times(fitted.coefficients));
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

BaselineHazard baseline_hazard(const Family& family, const Matrix& risks) {
  const Cox& cox = std::get<Cox>(family.likelihood());
  return {cox.event_times, cox.baseline(risks)};
}

}  // namespace cosift
