#pragma once

#include <vector>

#include "engine/solvers/joint_lbfgs.h"

namespace cosift {

/// What one solve of a descent adds to its null model.
struct Candidate {
  Indices genes;  ///< Rising positions among the genes that vary.
  Coefficients coefficients;
  Vector variances = {};  ///< Of the genes' priors in that solve.

  /// s for each gene.
  Vector strengths() const { return coefficients.of_genes.rowwise().norm(); }
};

/// For each solve, largest first, the candidate of each descent.
using Solves = std::vector<std::vector<Candidate>>;

/// One descent's genes, by the last solve that held them and then by their strength there.
Indices strongest(const Solves& solves, Index descent, Index count);

/// Σ factor·candidate over one descent's solves, on the genes of the largest that counts.
Candidate combined(const Solves& solves, Index descent, const std::vector<double>& factors);

/// The numbers 1, 2, 5, 10, … that are below `bound`, rising.
Indices round_sizes_below(double bound);

}  // namespace cosift
