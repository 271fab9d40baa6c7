#include "engine/methods/one_against_rest.h"

#include "engine/base/ranking.h"

namespace cosift {
namespace {

LogOdds on_input_scale(const BinaryFit& fit, int target) {
  const Design& design = fit.design;
  const Vector sizes = fit.coefficients.head(design.features()).cwiseAbs();
  LogOdds odds{target, fit.coefficients[design.features()], {}};
  for (const Index j : best_first(entries(sizes))) {
    const double weight = fit.coefficients[j] / design.scales()[j];
    odds.terms.push_back({design.feature_ids()[j], weight, fit.coefficients[j], fit.std_errors[j]});
    odds.intercept -= weight * design.centres()[j];
  }
  return odds;
}

}  // namespace

Fit fit_one_against_rest(const TrainingSet& training, const Progress& progress,
                         const BinaryFitter& fit_binary) {
  const Design design = Design::standardised_with_intercept(training.samples);
  const int parts = training.classes == 2 ? 1 : training.classes;
  Fit fit{{training.classes, {}}};
  for (int part = 0; part < parts; ++part) {
    const int target = parts == 1 ? training.positive : part;
    Vector labels(design.local_samples());
    for (Index i = 0; i < labels.size(); ++i) labels[i] = training.labels[i] == target ? 1 : 0;
    const BinaryFit binary = fit_binary(design, labels, progress.step(part, parts));
    fit.model.parts.push_back(on_input_scale(binary, target));
    fit.converged = fit.converged && binary.converged;
  }
  return fit;
}

Vector prior_variances(const Design& design, double feature_variance) {
  Vector variances = Vector::Constant(design.columns(), fixed_term_variance);
  variances.head(design.features()).setConstant(feature_variance);
  return variances;
}

}  // namespace cosift
