#include "engine/models/threshold.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/families/logistic.h"

namespace cosift {
namespace {

using Kind = ThresholdRule::Kind;

constexpr double rounding = 1e-9;

struct Cut {
  double odds;
  double sensitivity;
  double specificity;
};

// Highest first, from above all samples to below them.
std::vector<Cut> cuts_of(const std::vector<double>& odds, const std::vector<double>& positive,
                         const std::vector<double>& negative) {
  Indices order = where(std::ssize(odds), [&](Index i) { return positive[i] + negative[i] > 0; });
  if (order.empty()) return {{0, 1, 1}};
  std::ranges::sort(order, std::greater(), [&](Index i) { return odds[i]; });
  const double positives = std::max(std::reduce(positive.begin(), positive.end()), 1e-300);
  const double negatives = std::max(std::reduce(negative.begin(), negative.end()), 1e-300);
  std::vector<Cut> cuts{{odds[order[0]] + 1, 0, 1}};
  Cut cut = cuts[0];
  for (std::size_t k = 0; k < order.size(); ++k) {
    const Index i = order[k];
    const double next = k + 1 < order.size() ? odds[order[k + 1]] : odds[i] - 2;
    cut = {(odds[i] + next) / 2, cut.sensitivity + positive[i] / positives,
           cut.specificity - negative[i] / negatives};
    if (odds[i] - next > rounding) cuts.push_back(cut);
  }
  return cuts;
}

// Those that meet the rule's level; of them the best by the sum of both rates; and of those the
// most even.
Cut best_cut(const ThresholdRule& rule, std::vector<Cut> cuts) {
  const auto keep_best = [&](const auto& merit) {
    const double bar = merit(std::ranges::max(cuts, {}, merit)) - rounding;
    std::erase_if(cuts, [&](const Cut& cut) { return merit(cut) < bar; });
  };
  if (rule.kind == Kind::sensitivity) {
    keep_best([&](const Cut& cut) { return std::min(cut.sensitivity, rule.level); });
    keep_best([](const Cut& cut) { return cut.specificity; });
  } else if (rule.kind == Kind::specificity) {
    keep_best([&](const Cut& cut) { return std::min(cut.specificity, rule.level); });
    keep_best([](const Cut& cut) { return cut.sensitivity; });
  }
  keep_best([](const Cut& cut) { return cut.sensitivity + cut.specificity; });
  keep_best([](const Cut& cut) { return -std::abs(cut.sensitivity - cut.specificity); });
  return cuts.front();
}

}  // namespace

ThresholdRule ThresholdRule::parse(std::string_view text) {
  const Names parts = split(lower_case(text), ':');
  if (parts == Names{"youden"}) return {Kind::youden};
  const double level = parts.empty() ? NAN : parse_number(parts.back()).value_or(NAN);
  if (parts.size() == 1 && level > 0 && level < 1) return {Kind::fixed, level};
  if (parts.size() == 2 && level > 0 && level <= 1) {
    if (parts[0] == "sensitivity") return {Kind::sensitivity, level};
    if (parts[0] == "specificity") return {Kind::specificity, level};
  }
  throw input_error(
      "⟦threshold⟧ cannot be '{}'. Give a probability between 0 and 1, youden, or a share to "
      "reach, "
      "such as sensitivity:0.9 or specificity:0.95.",
      text);
}

double learned_threshold(const ThresholdRule& rule, const TrainingSet& training,
                         const std::vector<double>& odds) {
  constexpr double largest_odds = 30;  // Beyond it a probability rounds to 1.
  const Communicator& comm = training.samples.comm;
  std::vector<double> positive(odds.size());
  std::vector<double> negative(odds.size());
  for (Index i = 0; i < std::ssize(odds); ++i)
    (training.outcome.labels[i] == training.outcome.positive ? positive : negative)[i] =
        training.outcome.weight_of(i);
  positive = comm.gather(std::span(positive));
  negative = comm.gather(std::span(negative));
  const Cut cut = best_cut(rule, cuts_of(comm.gather(std::span(odds)), positive, negative));
  return comm.from_root(sigmoid(std::clamp(cut.odds, -largest_odds, largest_odds)));
}

}  // namespace cosift
