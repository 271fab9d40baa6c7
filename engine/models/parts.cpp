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
  const Design design = units.design(training);
  const int parts = part_count(training);
  Fit fit{{training.classes, {}, parts > 1 ? Link::logistic : joint_link(training)}};
  for (int part = 0; part < parts; ++part) {
    const Family family = part_family(training, part, units.response);
    PartFit fitted = fit_part(design, family, control.step(part, parts));
    fit.model.parts.push_back(
        units.on_input_scale(fitted.design.feature_ids(), fitted.coefficients, fitted.std_errors,
                             training.classes == 2 ? training.positive : part));
    if (training.outcome == Outcome::survival)
      fit.model.baseline = baseline_hazard(family, fitted.design.times(fitted.coefficients));
    fit.converged = fit.converged && fitted.converged;
    fit.model.parts.back().lambda = fitted.lambda;
    fit.details.push_back(std::move(fitted.details));
  }
  return fit;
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
