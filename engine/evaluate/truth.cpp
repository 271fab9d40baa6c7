#include "engine/evaluate/truth.h"

#include <map>
#include <utility>

#include "engine/base/folds.h"
#include "engine/evaluate/regression.h"
#include "engine/evaluate/survival.h"

namespace cosift {

Truth Truth::gathered(const TrainingSet& data, const Indices& positions) {
  const Communicator& comm = data.samples.comm;
  const Truth mine = Truth{data.outcome, data.positive, data.labels, data.values}.subset(positions);
  return {mine.outcome, mine.positive, comm.gather(std::span(mine.labels)),
          mine.outcome == Outcome::classes ? mine.values : comm.gather(std::span(mine.values))};
}

Truth Truth::subset(const Indices& samples) const {
  return {outcome, positive, pick(labels, samples),
          outcome == Outcome::classes ? values : pick(values, samples)};
}

Truth Truth::shuffled(std::span<const int> groups, std::uint64_t seed, Index number) const {
  // Each outcome goes by the first sample that has it, so that a group of one outcome is known.
  std::map<std::pair<int, double>, int> first_with;
  std::vector<int> codes;
  for (int i = 0; i < std::ssize(labels); ++i)
    codes.push_back(
        first_with.try_emplace({labels[i], values.empty() ? 0 : values[i]}, i).first->second);
  codes = shuffled_labels(codes, groups, seed, number);
  // A patient's measurements differ a little, so shuffling within leaves the link to the data.
  if (outcome != Outcome::classes) codes = traded_among_groups(codes, groups, seed, number);
  return subset(converted<Index>(codes));
}

Scores scores_of(const ClassTable& predictions, const Truth& truth, std::span<const int> fold_of) {
  if (truth.labels.empty()) return {};
  if (truth.outcome == Outcome::classes)
    return classification_scores(predictions, truth.labels, truth.positive);
  return truth.outcome == Outcome::survival
             ? survival_scores(predictions.values, truth.values, truth.labels, fold_of)
             : regression_scores(predictions.values, truth.values);
}

Names metrics_for(Outcome outcome) {
  if (outcome == Outcome::survival) return {"concordance"};
  if (outcome == Outcome::continuous) return {"r2", "rmse", "correlation"};
  return {"auc", "accuracy", "balanced_accuracy", "pr_auc", "log_loss", "brier"};
}

}  // namespace cosift
