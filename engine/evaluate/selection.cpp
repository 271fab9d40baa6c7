#include "engine/evaluate/selection.h"

#include <algorithm>
#include <span>

#include "engine/base/folds.h"
#include "engine/evaluate/even_choice.h"

namespace cosift {

namespace {

constexpr Index most_points = 3000;

}  // namespace

TrainingSet labelled_part(const TrainingSet& data) {
  return data.subset(data.outcome.known());
}

Selection Selection::of(const TrainingSet& data, const Setting& setting, const Recipe& recipe,
                        std::uint64_t seed, const Control& control) {
  const Communicator& comm = data.samples.comm;
  const TrainingSet ready = prepared(data, recipe.preparation);
  Selection selection{rank_features(ready.samples, setting, {}, seed, control)};
  Ranking& ranking = selection.ranking;
  ranking.put_first(recipe.preparation.included_among(ready.samples.features));
  if (comm.sum(std::ssize(ranking.plane)) > 0) {
    std::vector<double> plane;
    const Indices shown = even_sample(comm, data.outcome.labels, most_points, data.seed);
    for (const Index i : shown)
      plane.insert(plane.end(), {ranking.plane[2 * i], ranking.plane[2 * i + 1]});
    ranking.plane = comm.gather(std::span(plane));
    const std::vector<int> labels = pick(data.outcome.labels, shown);
    selection.plane_labels = comm.gather(std::span(labels));
  }
  if (data.outcome.class_count() == 0) return selection;
  const TrainingSet labelled = labelled_part(ready);
  selection.sizes =
      scored_sizes(std::min(recipe.top.value_or(default_top), std::ssize(ranking.order)));
  for (const Index size : selection.sizes)
    selection.curve.push_back(
        score_clustering(labelled, first_of(ranking.order, size), control.stop));
  return selection;
}

Selection Selection::of_all(const TrainingSet& data, const Recipe& recipe, StopToken stop) {
  const TrainingSet ready = prepared(data, recipe.preparation);
  const Indices& features = ready.samples.features;
  return {{}, {}, {std::ssize(features)}, {score_clustering(labelled_part(ready), features, stop)}};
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

}  // namespace cosift
