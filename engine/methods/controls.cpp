#include <cstdint>
#include <vector>

#include "engine/base/random.h"
#include "engine/graph/neighbour_graph.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/methods/few_samples.h"
#include "engine/methods/projection.h"

namespace cosift {

// Simple rankings that a method without labels should beat.

namespace {

Ranking by_variance(const Samples& samples, const Params& /*params*/, std::uint64_t /*seed*/,
                    const Progress& /*progress*/) {
  const ColumnMoments moments = column_moments(samples);
  const Indices varying = require_varying(moments);
  return Ranking::of(samples, varying, to_list(Vector(moments.deviation(varying).cwiseAbs2())));
}

Ranking at_random(const Samples& samples, const Params& /*params*/, std::uint64_t seed,
                  const Progress& /*progress*/) {
  const Indices varying = require_varying(column_moments(samples));
  std::vector<double> scores;
  for (const Index j : varying)
    scores.push_back(RandomTable(seed, Stream::random_scores).uniform(j));
  return Ranking::of(samples, varying, scores);
}

// He, Cai and Niyogi's score x'Lx/x'Dx lies in [0, 2] and is best when low; this gives 1 − score/2.
Ranking by_laplacian(const Samples& samples, const Params& params, std::uint64_t seed,
                     const Progress& /*progress*/) {
  constexpr Index most_samples = 2048;
  const Design design = centred_design(
      samples.subset(subsample(samples.comm, samples.local_count(), most_samples, seed)), false);
  const Matrix affinities = heat_kernel(sample_neighbours(design, params).neighbours);
  const Vector degrees = affinities.rowwise().sum();
  // Centres each feature with the degrees as weights.
  Matrix spread = -degrees * degrees.transpose() / degrees.sum();
  spread.diagonal() += degrees;
  const Array ratios = column_quadratics(design, laplacian_of(affinities))
                           .cwiseQuotient(column_quadratics(design, spread).cwiseMax(1e-300));
  return Ranking::of(samples, design.feature_ids(), to_list(Array((1 - ratios / 2).max(0).min(1))));
}

}  // namespace

Method variance_method() {
  return {"variance", "Control: the most variable genes", {}, by_variance};
}

Method laplacian_method() {
  return {"laplacian",
          "Control: genes that are alike in neighbouring samples (Laplacian score)",
          {neighbours_param()},
          by_laplacian};
}

Method random_method() {
  return {"random", "Control: genes in random order", {}, at_random};
}

}  // namespace cosift
