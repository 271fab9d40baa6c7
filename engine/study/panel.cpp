#include "engine/study/panel.h"

#include <algorithm>
#include <functional>
#include <map>

namespace cosift {

namespace {

// Of equally frequent features, the one with the better ranks comes first.
std::vector<std::pair<Index, double>> most_frequent(std::span<const Repeat> repeats, Index size) {
  std::map<Index, std::pair<Index, Index>> tally;
  double folds = 0;
  for (const Repeat& repeat : repeats) {
    for (const FoldResult& fold : repeat.folds) {
      ++folds;
      Index rank = 0;
      for (const Index feature : first_of(fold.fit.order, size)) {
        ++tally[feature].first;
        tally[feature].second -= rank++;
      }
    }
  }
  std::vector<std::pair<Index, double>> features;
  for (const auto& [feature, counts] : tally)
    features.emplace_back(feature, real(counts.first) / folds);
  std::ranges::stable_sort(features, std::greater(),
                           [&](const auto& entry) { return tally.at(entry.first); });
  return features;
}

}  // namespace

Panel choose_panel(std::span<const Repeat> repeats, const Indices& sizes) {
  constexpr double slack = 0.01;
  Panel panel{};
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const auto features = most_frequent(repeats, sizes[k]);
    double frequencies = 0;
    for (const auto& [feature, frequency] : features) frequencies += frequency;
    double hits = 0;
    for (const Repeat& repeat : repeats) {
      for (const FoldResult& fold : repeat.folds) hits += fold.panel_hits[k];
    }
    panel.curve.push_back({sizes[k], frequencies / real(std::max(sizes[k], std::ssize(features))),
                           hits / real(repeats.size() * repeats[0].fold_of.size())});
  }
  const double best = std::ranges::max(panel.curve, {}, &PanelPoint::score).score();
  for (const PanelPoint& point : panel.curve) {
    if (point.score() >= best - slack) panel.chosen = point;
  }
  panel.features = first_of(most_frequent(repeats, panel.chosen.size), panel.chosen.size);
  return panel;
}

}  // namespace cosift
