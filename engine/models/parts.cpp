#include "engine/models/parts.h"

#include <cmath>
#include <utility>

#include "engine/solvers/convoy_plan.h"

namespace cosift {
namespace {

// Collective.
Fit fit_parts(const TrainingSet& training, const Standardisation& units, const Design& design,
              Convoy* convoy, const Control& control, const PartFitter& fit_part) {
  const int parts = part_count(training);
  Fit fit{{training.classes, std::vector<LogOdds>(parts),
           parts > 1 ? Link::logistic : joint_link(training)}};
  fit.details.resize(parts);
  run_each(convoy, parts, control, [&](Index number, const Control& own) {
    const auto part = static_cast<int>(number);
    const Family family = part_family(training, part, units.response);
    PartFit fitted = fit_part(design, family, own);
    fit.model.parts[part] =
        units.on_input_scale(fitted.design.feature_ids(), fitted.coefficients, fitted.std_errors,
                             training.classes == 2 ? training.positive : part);
    if (training.outcome == Outcome::survival)
      fit.model.baseline = baseline_hazard(family, fitted.design.times(fitted.coefficients));
    fit.converged = fit.converged && fitted.converged;
    fit.model.parts[part].lambda = fitted.lambda;
    fit.details[part] = std::move(fitted.details);
  });
  return fit;
}

}  // namespace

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
  return training.classes > 2 ? training.classes : 1;
}

Family part_family(const TrainingSet& training, int part, ResponseScale response) {
  if (part_count(training) == 1) return joint_family(training, response);
  const Array labels = to_vector(converted<double>(training.labels));
  return {training.samples.comm,
          Logistic{(labels == part).cast<double>(), sample_weights(training)}};
}

Fit fit_by_parts(const TrainingSet& training, const Control& control, const PartFitter& fit_part) {
  const Standardisation units = Standardisation::of(training);
  return fit_parts(training, units, units.design(training), nullptr, control, fit_part);
}

Fit fit_side_by_side(const TrainingSet& training, const Control& control, const PartPlanner& plan) {
  const Standardisation units = Standardisation::of(training);
  Design design = units.design(training);
  const PartFitter fit_part = plan(design);
  const Sizes sizes = Sizes::of(design);
  const std::shared_ptr<Convoy> own =
      convoy_for(design.comm(), design.matrix(), sizes, part_count(training));
  if (is_large(sizes)) design.join(own ? own : training.convoy);
  return fit_parts(training, units, design, design.is_in_convoy() ? own.get() : nullptr, control,
                   fit_part);
}

// Several classes fill convoys of their own, and Cox's two passes are not shared.
TrainingSet with_fold_convoy(TrainingSet set, Index folds) {
  if (set.convoy || part_count(set) > 1 || set.outcome == Outcome::survival) return set;
  const Samples& samples = set.samples;
  const Sizes sizes{samples.comm.sum(samples.local_count()) * (folds - 1) / folds,
                    std::ssize(samples.features) + 1, 1};
  set.convoy = convoy_for(samples.comm, samples.matrix, sizes, real(folds - 1));
  return set;
}

Link joint_link(const TrainingSet& set) {
  if (set.outcome == Outcome::survival) return Link::log_hazard;
  if (set.outcome == Outcome::continuous) return Link::identity;
  return set.classes > 2 ? Link::softmax : Link::logistic;
}

BaselineHazard baseline_hazard(const Family& family, const Matrix& risks) {
  const Cox& cox = std::get<Cox>(family.likelihood());
  return {cox.event_times, cox.baseline(risks)};
}

}  // namespace cosift
