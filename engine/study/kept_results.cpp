#include "engine/study/kept_results.h"

#include <limits>
#include <utility>

namespace cosift {
namespace {

// These count what grows with the cohort.

template <class... Lists>
Index bytes_of(const Lists&... lists) {
  return static_cast<Index>(((lists.size() * sizeof(lists[0])) + ...));
}

Index size_of(const Fit& fit) {
  Index bytes = bytes_of(fit.order, fit.model.baseline.times, fit.model.baseline.cumulative);
  bytes += bytes_of(fit.model.limits);
  for (const auto& [stratum, own] : fit.model.by_stratum)
    bytes += bytes_of(own.times, own.cumulative);
  for (const LinearPredictor& part : fit.model.parts) bytes += bytes_of(part.terms);
  for (const auto& [name, table] : fit.tables) bytes += bytes_of(table.values);
  return bytes;
}

Index size_of(const FoldResult& fold) {
  return size_of(fold.fit) + bytes_of(fold.held_out.values, fold.held_out.calls);
}

Index size_of(const NestedFold& fold) {
  return size_of(fold.outer);
}

Index size_of(const ScoredTrial& trial) {
  return bytes_of(trial.top, trial.scores);
}

Index size_of(const Selection& selection) {
  return bytes_of(selection.ranking.order, selection.ranking.scores);
}

Index size_of(const Metrics& /*metrics*/) {
  return 0;
}

Index size_of(std::monostate /*nothing*/) {
  return 0;
}

}  // namespace

KeptResults KeptResults::unlimited() {
  KeptResults kept;
  kept.room_ = std::numeric_limits<Index>::max();
  return kept;
}

void KeptResults::offer(Index task, TaskResult result) {
  constexpr Index least_bytes = 1024;
  if (room_ <= 0) return;
  room_ -= least_bytes + std::visit([](const auto& value) { return size_of(value); }, result.value);
  results_.emplace(task, std::move(result));
}

const TaskResult* KeptResults::find(Index task) const {
  const auto found = results_.find(task);
  return found == results_.end() ? nullptr : &found->second;
}

}  // namespace cosift
