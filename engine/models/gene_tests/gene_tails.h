#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/matrix/samples.h"
#include "engine/models/gene_tests/saddlepoint.h"

namespace cosift {

/// For each of some genes, a histogram of its standardised values. A score's tail then costs the
/// same for any number of samples.
class GeneHistograms {
 public:
  /// The genes are rising columns of the input.
  explicit GeneHistograms(Indices genes);

  const Indices& genes() const { return genes_; }
  std::span<ValueBin> of(Index place) { return std::span(bins_).subspan(place * width, width); }

  /// Adds (x − centre)/deviation of this rank's samples, for those of its genes that the samples
  /// use. Both vectors cover all columns. A sparse matrix costs its non-zeros.
  void add(const Samples& samples, const Vector& centres, const Vector& deviations);

  /// Collective.
  void sum_over(const Communicator& comm);

 private:
  static constexpr Index width = 32;  // The bins then hold about 99% of a gene's variance.

  Indices genes_;
  std::vector<ValueBin> bins_;
};

/// Collective. `z` has standardised scores, with a row for each column of the input and a column
/// for each distribution. Those that look significant become the normal deviates of their true
/// tails. `fill` is collective, and adds this rank's samples to the histograms.
Matrix saddlepoint_deviates(const Communicator& comm, Matrix z,
                            const std::vector<ScoreDistribution>& distributions,
                            const std::function<void(GeneHistograms&)>& fill);

}  // namespace cosift
