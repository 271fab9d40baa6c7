#include "engine/models/parts.h"

#include <cmath>

namespace cosift {
namespace {

Family class_against_rest(const TrainingSet& training, int target) {
  const Array labels = to_vector(converted<double>(training.labels));
  return {training.samples.comm,
          Logistic{(labels == target).cast<double>(), sample_weights(training)}};
}

}  // namespace

PartFit PartFit::of(const RidgeProblem& problem, const WarmStart& start, Route route,
                    const Control& control) {
  const Posterior last = laplace(problem, start, route, Purpose::result, control);
  Array variances = problem.variances.array() * (1 - last.determined_shares.array());
  if (problem.family.traits().has_noise_scale) {
    const double freedom = real(problem.design.samples()) - last.determined_shares.sum();
    variances *= freedom > 0 ? 2 * last.loss / freedom : NAN;
  }
  return {problem.design, last.mode.coefficients, variances.sqrt(), last.converged};
}

Fit fit_by_parts(const TrainingSet& training, const Control& control, const PartFitter& fit_part) {
  const Standardisation units = Standardisation::of(training);
  const Design design = units.design(training);
  const int parts = training.classes > 2 ? training.classes : 1;
  Fit fit{{training.classes, {}, parts > 1 ? Link::logistic : joint_link(training)}};
  for (int part = 0; part < parts; ++part) {
    const Family family =
        parts > 1 ? class_against_rest(training, part) : joint_family(training, units.response);
    const PartFit fitted = fit_part(design, family, control.step(part, parts));
    fit.model.parts.push_back(
        units.on_input_scale(fitted.design.feature_ids(), fitted.coefficients, fitted.std_errors,
                             training.classes == 2 ? training.positive : part));
    if (training.outcome == Outcome::survival)
      fit.model.baseline = baseline_hazard(family, fitted.design.times(fitted.coefficients));
    fit.converged = fit.converged && fitted.converged;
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
