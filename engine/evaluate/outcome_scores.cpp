#include "engine/evaluate/outcome_scores.h"

#include "engine/evaluate/regression.h"
#include "engine/evaluate/survival.h"

namespace cosift {

std::vector<int> comparable_sets(const Outcome& truth, std::span<const int> fold_of) {
  if (truth.strata.empty()) return {fold_of.begin(), fold_of.end()};
  std::map<std::pair<int, int>, int> numbers;
  std::vector<int> sets;
  for (Index i = 0; i < truth.size(); ++i) {
    const std::pair key(fold_of.empty() ? 0 : fold_of[i], truth.strata[i]);
    sets.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  }
  return sets;
}

Scores scores_of(const PredictionTable& predictions, const Outcome& truth,
                 std::span<const int> fold_of) {
  if (truth.size() == 0) return {};
  if (truth.kind == OutcomeKind::classes)
    return classification_scores(predictions, truth.labels, truth.positive);
  return truth.kind == OutcomeKind::survival
             ? survival_scores(predictions.values, truth.times, truth.events,
                               comparable_sets(truth, fold_of))
             : regression_scores(predictions.values, truth.responses);
}

Names metrics_for(OutcomeKind outcome) {
  if (outcome == OutcomeKind::survival) return {"concordance"};
  if (outcome == OutcomeKind::continuous) return {"r2", "rmse", "correlation"};
  return {"auc", "accuracy", "balanced_accuracy", "pr_auc", "log_loss", "brier"};
}

}  // namespace cosift
