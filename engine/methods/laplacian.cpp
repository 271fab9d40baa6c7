#include "engine/graph/neighbour_graph.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/models/few_samples.h"
#include "engine/models/projection.h"

namespace cosift {
namespace {

// He, Cai and Niyogi's score x'Lx/x'Dx lies in [0, 2] and is best when low; this gives 1 − score/2.
Ranking by_laplacian(const Samples& samples, const Params& params, std::uint64_t seed,
                     const Control& control) {
  constexpr Index most_samples = 2048;
  const Design design = centred_design(
      samples.subset(subsample(samples.comm, samples.local_count(), most_samples, seed)), false);
  const Matrix affinities = heat_kernel(sample_neighbours(design, params).neighbours);
  control.stop.check(design.comm());
  const Vector degrees = affinities.rowwise().sum();
  // Centres each feature with the degrees as weights.
  Matrix spread = -degrees * degrees.transpose() / degrees.sum();
  spread.diagonal() += degrees;
  const Array ratios = column_quadratics(design, laplacian_of(affinities))
                           .cwiseQuotient(column_quadratics(design, spread).cwiseMax(1e-300));
  return Ranking::of(samples, design.feature_ids(), to_list(Array((1 - ratios / 2).max(0).min(1))));
}

}  // namespace

Method laplacian_method() {
  return {"laplacian",
          "Control: genes that are alike in neighbouring samples (Laplacian score)",
          {neighbours_param()},
          by_laplacian};
}

}  // namespace cosift
