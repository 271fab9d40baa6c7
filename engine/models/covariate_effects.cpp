#include "engine/models/covariate_effects.h"

#include <algorithm>

#include "engine/base/significance.h"
#include "engine/models/gene_tests/score_tests.h"
#include "engine/models/null_model.h"
#include "engine/models/parts.h"
#include "engine/models/sample_groups.h"

namespace cosift {

namespace {

// Collective. Weights have a mean of 1 over all samples, and those of zero must not count.
double error_factor(const Design& design, const Family& family) {
  return std::sqrt(real(design.samples()) / weighted_samples(design.comm(), family));
}

// Collective.
LinearPredictor from_root(const Communicator& comm, const LinearPredictor& part) {
  return {comm.from_root(part.target), comm.from_root(part.intercept), comm.from_root(part.terms),
          comm.from_root(part.covariate_weights)};
}

// Collective. The cluster-robust error of each fixed term.
Vector sandwich_errors(const Design& design, const Family& family, const NullModel& model,
                       const SampleGroups& groups, double freedom) {
  const Matrix influence = groups.totals(score_shares(design, family, model))
                               .lazyProduct(model.root.lazyProduct(model.root.transpose()).eval());
  return influence.colwise().norm() * std::sqrt(real(groups.count()) / freedom);
}

struct Errors {
  std::vector<double> by_covariate;
  double freedom = INFINITY;
};

// Collective. The posterior again, with each level's weight taken against its reference. A mode
// shows its own prior: each gene's variance is its weight over the loss's slope.
Errors posterior_errors(const TrainingSet& training, LinearPredictor part, int number,
                        StopToken stop) {
  constexpr double widest_prior = 1e8;
  Errors errors{std::vector<double>(training.covariates.size(), NAN)};
  if (std::ranges::any_of(part.terms, [](const Term& term) { return std::isnan(term.std_error); }))
    return errors;
  std::ranges::sort(part.terms, {}, &Term::feature);
  const TrainingSet contrasted =
      training.with_features(each(part.terms, &Term::feature)).without_references();
  const Standardisation units = Standardisation::of(contrasted);
  const Design design = units.design(contrasted);
  // The large route's estimate of the curvature leaves out what a covariate shares with the genes.
  if (is_large(Sizes::of(design))) return errors;
  const auto [centre, scale] = units.response;
  const Family family = part_family(training, number, units.response);
  if (units.has_offset) part.covariate_weights.back() = 0;  // The family adds it.
  const Array margins =
      to_vector(margins_of({.parts = {part}}, training.samples, training.covariates)[0]);
  const Vector slopes = design.transpose_times(family.at((margins - centre) / scale).residuals);
  Vector start = Vector::Zero(design.columns());
  Vector variances = prior_variances(design, widest_prior);
  for (Index j = 0; j < design.features(); ++j) {
    start[j] = part.terms[j].std_weight / scale;
    if (start[j] * slopes[j] < 0) variances[j] = std::min(-start[j] / slopes[j], widest_prior);
  }
  // As in ridge_part, no covariate is held back more than a gene.
  if (training.outcome.kind != OutcomeKind::classes && design.fixed_terms() > 0)
    variances.tail(design.fixed_terms()).setConstant(variances.maxCoeff());
  const PartFit again = PartFit::of({design, family, variances}, {start, {}},
                                    {.curvature = Route::Curvature::exact}, {.stop = stop});
  const double unit = family.traits().has_noise_scale ? scale : error_factor(design, family);
  const Indices varying = units.covariates.varying();
  Index term = design.columns() - std::ssize(varying);
  for (const Index c : varying)
    errors.by_covariate[c] = unit * again.std_errors[term++] / units.covariates.deviation[c];
  errors.freedom = again.freedom;
  return errors;
}

}  // namespace

CovariateEffect CovariateEffect::of(double weight, double std_error, double freedom) {
  if (!std::isfinite(std_error) || std_error <= 0 || freedom <= 0) return {weight};
  const double half = t_quantile(0.975, freedom) * std_error;
  return {weight, std_error, weight - half, weight + half, t_tails(weight / std_error, freedom),
          1,      freedom};
}

CovariateEffects effects_alone(const TrainingSet& training) {
  const TrainingSet contrasted = training.with_features({}).without_references();
  const Standardisation units = Standardisation::of(contrasted);
  const Design design = units.design(contrasted);
  const Indices varying = units.covariates.varying();
  const SampleGroups groups(training);
  CovariateEffects effects;
  for (int part = 0; part < part_count(training); ++part) {
    const Family family = part_family(contrasted, part, units.response);
    const NullModel model = NullModel::of(design, family);
    const bool has_noise = family.traits().has_noise_scale;
    double freedom =
        has_noise ? weighted_samples(design.comm(), family) - real(model.root.cols()) : INFINITY;
    const double noise =
        has_noise ? std::sqrt(2 * model.loss.value / freedom) : error_factor(design, family);
    const Vector plain = noise * model.root.rowwise().norm();
    Vector errors = plain;
    if (groups.repeat() && model.root.cols() > 0) {
      freedom = groups.count() < least_groups ? 0 : real(groups.count() - model.root.cols());
      if (freedom > 0)
        errors = plain.cwiseMax(sandwich_errors(design, family, model, groups, freedom));
    }
    std::vector<CovariateEffect>& of_part = effects.emplace_back(training.covariates.size());
    Index term = design.fixed_terms() - std::ssize(varying);
    for (const Index c : varying) {
      const double unit = units.response.scale / units.covariates.deviation[c];
      if (model.determines(term)) {
        of_part[c] =
            CovariateEffect::of(unit * model.coefficients[term], unit * errors[term], freedom);
        of_part[c].inflation = errors[term] / plain[term];
      }
      ++term;
    }
  }
  return effects;
}

CovariateEffects effects_with_genes(const TrainingSet& training, const LinearModel& model,
                                    const CovariateEffects& alone, StopToken stop) {
  const Communicator& comm = training.samples.comm;
  CovariateEffects effects;
  for (int k = 0; k < part_count(training); ++k) {
    const LinearPredictor part =
        from_root(comm, comm.is_root() ? model.parts[k] : LinearPredictor());
    const std::vector<double>& weights = part.covariate_weights;
    const auto [errors, freedom] = posterior_errors(training, part, k, stop);
    std::vector<CovariateEffect>& of_part = effects.emplace_back(weights.size());
    for (Index c = 0; c < std::ssize(weights); ++c) {
      const Index reference = training.references.empty() ? no_reference : training.references[c];
      if (reference == c) continue;
      of_part[c] = CovariateEffect::of(
          weights[c] - (reference == no_reference ? 0 : weights[reference]),
          std::isnan(alone[k][c].std_error) ? NAN : alone[k][c].inflation * errors[c],
          std::min(freedom, alone[k][c].freedom));
    }
  }
  return effects;
}

}  // namespace cosift
