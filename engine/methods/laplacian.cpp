#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/graph/neighbour_graph.h"
#include "engine/matrix/partition.h"
#include "engine/models/few_samples.h"
#include "engine/models/projection.h"

namespace cosift {
namespace {

constexpr Index most_scored = 2048;

// Collective. x'Lx for each feature.
Vector roughness(const Design& design, const Matrix& affinities) {
  constexpr Index panel_width = 128;
  const Range mine = local_range(design.comm(), design.local_samples());
  std::vector<Edge> edges;
  for (Index i = mine.begin; i < mine.end; ++i) {
    for (Index j = 0; j < i; ++j) {
      // The graph gives each direction half of an edge's weight.
      if (affinities(j, i) > 0) edges.push_back({i, j, 2 * affinities(j, i)});
    }
  }
  const NeighbourGraph graph(design.comm(), mine.size(), edges);
  Vector forms(design.columns());
  for (Index first = 0; first < design.columns(); first += panel_width) {
    RowMajorMatrix panel(mine.size(), std::min(panel_width, design.columns() - first));
    design.copy_block({0, mine.size()}, {first, first + panel.cols()}, panel.data());
    const Matrix x = panel;
    forms.segment(first, x.cols()) = x.cwiseProduct(graph.laplacian_times(x)).colwise().sum();
  }
  design.comm().sum(entries(forms));
  return forms;
}

// Collective. x'Dx for each feature, centred with the degrees as weights.
Vector spread(const Design& design, const Vector& degrees) {
  const Vector mine = local_rows(design, degrees);
  return design.weighted_squares(mine) - design.transpose_times(mine).cwiseAbs2() / degrees.sum();
}

// He, Cai and Niyogi's score x'Lx/x'Dx lies in [0, 2] and is best when low; this gives 1 − score/2.
Ranking by_laplacian(const Samples& samples, const Params& params, std::uint64_t seed,
                     const Control& control) {
  const Design design = centred_design(
      samples.subset(subsample(samples.comm, samples.local_count(), most_scored, seed)), false);
  const Matrix affinities = heat_kernel(sample_neighbours(design, params).neighbours);
  control.stop.check(design.comm());
  const Array ratios =
      roughness(design, affinities)
          .cwiseQuotient(spread(design, affinities.rowwise().sum()).cwiseMax(1e-300));
  return Ranking::of(samples, design.feature_ids(), to_list(Array((1 - ratios / 2).max(0).min(1))));
}

// Five matrices over the subsample.
Memory laplacian_memory(const Params& params, const Shape& shape) {
  Memory memory = usual_memory(params, shape);
  memory.solving =
      8 * (5 * std::pow(std::min(shape.samples, real(most_scored)), 2) + 20 * shape.genes);
  return memory;
}

}  // namespace

Method laplacian_method() {
  return {.name = "laplacian",
          .summary = "Control: genes that are alike in neighbouring samples (Laplacian score)",
          .phrase = "the Laplacian score [He 2005]",
          .params = {neighbours_param()},
          .run = by_laplacian,
          .sources = {"[He 2005] He X, Cai D, Niyogi P. Adv Neural Inf Process Syst 18:507-514."},
          .memory = laplacian_memory};
}

}  // namespace cosift
