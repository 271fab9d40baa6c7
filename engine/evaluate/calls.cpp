#include "engine/evaluate/calls.h"

#include <algorithm>
#include <string>

namespace cosift {
namespace {

// Adds the share of hits among the samples of a base, if it has any.
template <class InBase, class IsHit>
void add_share(Scores& scores, const std::string& name, Index samples, InBase in_base,
               IsHit is_hit) {
  const Indices base = where(samples, in_base);
  if (base.empty()) return;
  const double size = real(base.size());
  const double share = scores.metrics[name] = real(std::ranges::count_if(base, is_hit)) / size;
  std::vector<double>& influence = scores.influence[name] = std::vector<double>(samples);
  std::vector<bool>& members = scores.bases[name] = std::vector<bool>(samples);
  for (const Index i : base) {
    influence[i] = ((is_hit(i) ? 1 : 0) - share) / size;
    members[i] = true;
  }
}

void add_balanced_accuracy(Scores& scores, const std::vector<int>& calls,
                           std::span<const int> labels, int classes) {
  std::vector<double> sizes(classes);
  std::vector<double> hits(classes);
  const Indices called = where(std::ssize(calls), [&](Index i) { return calls[i] != no_call; });
  for (const Index i : called) {
    ++sizes[labels[i]];
    hits[labels[i]] += calls[i] == labels[i] ? 1 : 0;
  }
  const Indices present = where(classes, [&](Index c) { return sizes[c] > 0; });
  // It would be the mean over other classes than the samples have.
  if (std::ranges::any_of(labels, [&](int c) { return sizes[c] == 0; })) return;
  double total = 0;
  for (const Index c : present) total += hits[c] / sizes[c];
  scores.metrics["balanced_accuracy"] = total / real(present.size());
  std::vector<double>& influence = scores.influence["balanced_accuracy"] =
      std::vector<double>(calls.size());
  for (const Index i : called) {
    const int c = labels[i];
    influence[i] = ((calls[i] == c ? 1 : 0) - hits[c] / sizes[c]) / sizes[c] / real(present.size());
  }
}

}  // namespace

std::vector<int> calls_of(const PredictionTable& table) {
  std::vector<int> calls(table.samples());
  for (Index i = 0; i < table.samples(); ++i) calls[i] = table.call(i);
  return calls;
}

void add_accuracies(Scores& scores, const PredictionTable& table, std::span<const int> labels) {
  const std::vector<int> calls = calls_of(table);
  const auto is_called = [&](Index i) { return calls[i] != no_call; };
  add_share(scores, "accuracy", table.samples(), is_called,
            [&](Index i) { return calls[i] == labels[i]; });
  add_balanced_accuracy(scores, calls, labels, table.classes);
  if (!table.calls.empty())
    add_share(scores, "assigned", table.samples(), [](Index /*i*/) { return true; }, is_called);
}

void add_rates(Scores& scores, std::span<const int> calls, std::span<const int> labels,
               int target) {
  const auto add = [&](const char* name, std::span<const int> side, bool is_member) {
    add_share(
        scores, name, std::ssize(calls),
        [&](Index i) { return calls[i] != no_call && (side[i] == target) == is_member; },
        [&](Index i) { return (calls[i] == target) == (labels[i] == target); });
  };
  add("sensitivity", labels, true);
  add("specificity", labels, false);
  add("ppv", calls, true);
  add("npv", calls, false);
}

}  // namespace cosift
