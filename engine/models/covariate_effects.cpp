#include "engine/models/covariate_effects.h"

#include "engine/base/significance.h"
#include "engine/models/null_model.h"
#include "engine/models/parts.h"

namespace cosift {

CovariateEffect CovariateEffect::of(double weight, double std_error, double freedom) {
  if (!(std_error > 0 && std::isfinite(std_error) && freedom > 0)) return {weight};
  const double half = t_quantile(0.975, freedom) * std_error;
  return {weight, std_error, weight - half, weight + half, t_tails(weight / std_error, freedom)};
}

CovariateEffects effects_alone(const TrainingSet& training) {
  const TrainingSet contrasted = training.with_features({}).without_references();
  const Standardisation units = Standardisation::of(contrasted);
  const Design design = units.design(contrasted);
  const Indices varying = units.covariates.varying();
  CovariateEffects effects;
  for (int part = 0; part < part_count(training); ++part) {
    const Family family = part_family(contrasted, part, units.response);
    const NullModel model = NullModel::of(design, family);
    const bool has_noise = family.traits().has_noise_scale;
    const double freedom =
        has_noise
            ? real(design.comm().sum((family.weights().array() > 0).count()) - model.root.cols())
            : INFINITY;
    const double noise = has_noise ? std::sqrt(2 * model.loss.value / freedom) : 1;
    std::vector<CovariateEffect>& of_part = effects.emplace_back(training.covariates.size());
    Index term = design.fixed_terms() - std::ssize(varying);
    for (const Index c : varying) {
      const double unit = units.response.scale / units.covariates.deviation[c];
      if (model.determines(term))
        of_part[c] = CovariateEffect::of(unit * model.coefficients[term],
                                         unit * noise * model.root.row(term).norm(), freedom);
      ++term;
    }
  }
  return effects;
}

CovariateEffects effects_with_genes(const Fit& fit, const Indices& references) {
  CovariateEffects effects;
  for (const LogOdds& part : fit.model.parts) {
    const PartDetails details =
        effects.size() < fit.details.size() ? fit.details[effects.size()] : PartDetails();
    const std::vector<double>& weights = part.covariate_weights;
    std::vector<CovariateEffect>& of_part = effects.emplace_back(weights.size());
    for (Index c = 0; c < std::ssize(weights); ++c) {
      const Index reference = references.empty() ? no_reference : references[c];
      if (reference == c) continue;
      of_part[c] = CovariateEffect::of(
          weights[c] - (reference == no_reference ? 0 : weights[reference]),
          details.covariate_errors.empty() ? NAN : details.covariate_errors[c], details.freedom);
    }
  }
  return effects;
}

}  // namespace cosift
