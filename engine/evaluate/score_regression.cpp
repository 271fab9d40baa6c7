#include "engine/evaluate/score_regression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/significance.h"
#include "engine/evaluate/outcome_scores.h"
#include "engine/evaluate/survival.h"
#include "engine/models/gene_tests/score_tests.h"
#include "engine/models/standardisation.h"

namespace cosift {
namespace {

TrainingSet regression_on(Covariates covariates, Outcome truth, std::span<const int> fold_of) {
  truth.weights.clear();
  if (truth.kind == OutcomeKind::survival) truth.strata = comparable_sets(truth, fold_of);
  return {Samples::without_genes(truth.size()), std::move(truth), std::move(covariates)};
}

// What is left of a model without genes is rounding.
double spread_of(const std::vector<double>& scores) {
  const Array values = to_vector(scores);
  const double spread =
      std::sqrt((values - values.mean()).square().sum() / std::max(real(values.size() - 1), 1.0));
  return spread > 1e-9 * values.abs().maxCoeff() ? spread : 0;
}

// Its error is the larger of the model's and the sandwich estimate, which is too small in few
// samples.
void add_slope(Scores& scores, const TrainingSet& set) {
  const Standardisation units = Standardisation::of(set);
  if (spread_of(set.covariates[0]) == 0 || units.covariates.varying().empty()) return;
  const Design design = units.design(set);
  const Family family = joint_family(set, units.response);
  const NullModel model = NullModel::of(design, family);
  const Index term = design.fixed_terms() - 1;
  const bool has_noise = family.traits().has_noise_scale;
  // Classes that the scores separate have no finite slope.
  if (!model.determines(term) || (!has_noise && model.loss.value < 1e-3)) return;
  const double unit = units.response.scale / units.covariates.deviation[0];
  const Vector variances = model.root.lazyProduct(model.root.row(term).transpose());
  const Vector influence = score_shares(design, family, model).lazyProduct(variances);
  const double noise = has_noise ? 2 * model.loss.value / real(design.samples()) : 1;
  const double least = std::sqrt(noise * variances[term]);
  const double factor = influence.norm() > 0 ? std::max(1.0, least / influence.norm()) : 1;
  scores.metrics["calibration_slope"] = unit * model.coefficients[term];
  scores.influence["calibration_slope"] = to_list(Vector(unit * factor * influence));
}

}  // namespace

std::vector<double> linear_scores(const PredictionTable& predictions, int positive) {
  if (predictions.classes == 1) return predictions.values;
  std::vector<double> scores;
  for (Index i = 0; i < predictions.samples(); ++i) {
    const std::span<const double> logs = predictions.of(i);
    if (predictions.classes == 2) {
      scores.push_back(logs[positive] - logs[1 - positive]);
    } else {
      const double own = logs[predictions.best(i)];
      scores.push_back(own - std::log(std::max(-std::expm1(own), 1e-12)));
    }
  }
  return scores;
}

Scores calibration_scores(const PredictionTable& predictions, const Outcome& truth,
                          std::span<const int> fold_of) {
  const std::vector<double> linear = linear_scores(predictions, truth.positive);
  Scores scores;
  if (truth.kind != OutcomeKind::classes) {
    if (truth.event_count() > 0 || distinct(truth.responses).size() > 1)
      add_slope(scores, regression_on({linear}, truth, fold_of));
    return scores;
  }
  std::vector<int> hits;
  for (Index i = 0; i < truth.size(); ++i) {
    const int target = predictions.classes == 2 ? truth.positive : predictions.best(i);
    hits.push_back(truth.labels[i] == target ? 1 : 0);
  }
  const auto add_mean = [&](const char* name, const Array& values) {
    scores.metrics[name] = values.mean();
    scores.influence[name] = to_list(Array((values - values.mean()) / real(values.size())));
  };
  add_mean("observed", to_vector(converted<double>(hits)));
  scores.bases["observed"].assign(hits.size(), true);
  add_mean("expected", 1 / (1 + (-to_vector(linear).array()).exp()));
  if (std::ranges::min(hits) < std::ranges::max(hits))
    add_slope(scores, regression_on({linear}, Outcome::of_labels(std::move(hits)), {}));
  return scores;
}

std::optional<double> proportional_hazards_p(const std::vector<double>& risks, double slope,
                                             const Outcome& truth, std::span<const int> fold_of) {
  const Cox cox =
      Cox::of(Communicator::self(), to_vector(truth.times),
              to_vector(converted<double>(truth.events)), {}, comparable_sets(truth, fold_of));
  const Array x = to_vector(risks).array() - to_vector(risks).mean();
  const Array hazards = (slope * x).exp();
  const Array totals = cox.totals_by_set(hazards);
  const Array means = cox.totals_by_set(hazards * x).array() / totals;
  const Array information =
      cox.deaths.array() *
      (cox.totals_by_set(hazards * x.square()).array() / totals - means.square());
  const std::vector<SurvivalStep> curve = kaplan_meier(truth.times, truth.events);
  Array progress(means.size());
  for (Index k = 0; k < progress.size(); ++k) {
    const auto own =
        std::ranges::upper_bound(curve, cox.event_times[k], {}, &SurvivalStep::time) - 1;
    progress[k] = own == curve.begin() ? 0 : 1 - (own - 1)->survival;
  }
  progress -= (progress * information).sum() / information.sum();
  double score = 0;
  for (Index i = 0; i < x.size(); ++i) {
    if (truth.events[i] == 1) score += progress[cox.last_set[i]] * (x[i] - means[cox.last_set[i]]);
  }
  const double variance = (progress.square() * information).sum();
  if (!(variance > 1e-12 * information.sum()) || !std::isfinite(score)) return std::nullopt;
  return chi_square_tail(score * score / variance, 1);
}

std::vector<CovariateEffect> effects_beside(std::vector<double> scores, const Cohort& cohort,
                                            std::span<const int> fold_of) {
  const double spread = spread_of(scores);
  for (double& score : scores) score = spread > 0 ? score / spread : 0;
  TrainingSet set = regression_on(concatenated(Covariates{std::move(scores)}, cohort.covariates),
                                  cohort.outcome, fold_of);
  set.has_offset = cohort.has_offset;
  set.references.assign(set.covariates.size(), no_reference);
  for (std::size_t c = 0; c < cohort.references.size(); ++c) {
    if (cohort.references[c] != no_reference) set.references[c + 1] = cohort.references[c] + 1;
  }
  return effects_alone(set)[0];
}

}  // namespace cosift
