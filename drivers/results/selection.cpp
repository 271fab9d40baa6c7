#include "drivers/results/selection.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "engine/matrix/partition.h"
#include "io/input/labels.h"

namespace cosift {

namespace {

constexpr Index most_points = 3000;

}  // namespace

TrainingSet labelled_part(const TrainingSet& data) {
  return data.subset(
      where(std::ssize(data.labels), [&](Index i) { return data.labels[i] != Labels::none; }));
}

Selection Selection::of(const TrainingSet& data, const Setting& setting, const Recipe& recipe,
                        std::uint64_t seed, const Control& control) {
  const Communicator& comm = data.samples.comm;
  const Prepared prepared(data.samples, recipe.preparation);
  Selection selection{rank_features(prepared.samples(), setting, {}, seed, control)};
  Ranking& ranking = selection.ranking;
  if (comm.sum(std::ssize(ranking.plane)) > 0) {
    std::vector<double> plane;
    const Indices shown = subsample(comm, data.samples.local_count(), most_points, data.seed);
    for (const Index i : shown)
      plane.insert(plane.end(), {ranking.plane[2 * i], ranking.plane[2 * i + 1]});
    ranking.plane = comm.gather(std::span(plane));
    const std::vector<int> labels = pick(data.labels, shown);
    selection.plane_labels = comm.gather(std::span(labels));
  }
  if (data.classes == 0) return selection;
  const TrainingSet labelled = labelled_part(data);
  selection.sizes =
      scored_sizes(std::min(recipe.top.value_or(default_top), std::ssize(ranking.order)));
  for (const Index size : selection.sizes)
    selection.curve.push_back(score_clustering(labelled, first_of(ranking.order, size)));
  return selection;
}

Selection Selection::of_all(const TrainingSet& data, const Recipe& recipe) {
  const Prepared prepared(data.samples, recipe.preparation);
  const Indices& features = prepared.samples().features;
  return {{}, {}, {std::ssize(features)}, {score_clustering(labelled_part(data), features)}};
}

Metrics Selection::metrics() const {
  Metrics metrics;
  for (const ClusterScore& score : curve) {
    metrics["accuracy"] += score.accuracy / real(curve.size());
    metrics["accuracy_deviation"] += score.deviation / real(curve.size());
    metrics["nmi"] += score.nmi / real(curve.size());
    metrics["best_accuracy"] = std::max(metrics["best_accuracy"], score.best);
  }
  return metrics;
}

SavedState Selection::save() const {
  SavedState state = ranking.series;
  state.insert({{"order", converted<double>(ranking.order)},
                {"scores", ranking.scores},
                {"converged", {real(ranking.converged)}},
                {"plane", ranking.plane},
                {"plane_labels", converted<double>(plane_labels)},
                {"sizes", converted<double>(sizes)},
                {"accuracy", each(curve, &ClusterScore::accuracy)},
                {"deviation", each(curve, &ClusterScore::deviation)},
                {"best", each(curve, &ClusterScore::best)},
                {"nmi", each(curve, &ClusterScore::nmi)}});
  return state;
}

Selection Selection::restore(SavedState state) {
  const auto take = [&](const char* name) {
    std::vector<double> values = std::move(state.at(name));
    state.erase(name);
    return values;
  };
  Selection selection{{converted<Index>(take("order")),
                       take("scores"),
                       take("converged").at(0) != 0,
                       {},
                       take("plane")},
                      converted<int>(take("plane_labels")),
                      converted<Index>(take("sizes"))};
  const std::array columns{take("accuracy"), take("deviation"), take("best"), take("nmi")};
  for (std::size_t k = 0; k < selection.sizes.size(); ++k)
    selection.curve.push_back(
        {columns[0].at(k), columns[1].at(k), columns[2].at(k), columns[3].at(k)});
  selection.ranking.series = std::move(state);
  return selection;
}

}  // namespace cosift
