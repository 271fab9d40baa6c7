#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/families/family.h"
#include "engine/matrix/integer/limited_matrix.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

/// Weights of some genes of a LimitedMatrix and of the fixed terms, with a column for each margin.
struct Coefficients {
  Matrix of_genes;
  Matrix of_fixed;
};

/// The problem of minimising loss(offsets + m) + ½ Σ ‖b_j‖²/variance_j, where the margins m are
/// Z·b plus the fixed terms; and how far it has got. The offsets are of the fixed terms alone.
struct RidgeFit {
  Family family;      ///< Samples that it does not learn from have no weight.
  Matrix null_terms;  ///< The coefficients that give the offsets.
  CentredGenes genes;
  Vector variances;       ///< Of the genes.
  double fixed_variance;  ///< Of each fixed term.
  double fixed_step;      ///< About the inverse of the loss's curvature along one.
  Coefficients coefficients;
  SampleTable margins = {};              ///< m, for all of this rank's samples.
  std::optional<double> null_loss = {};  ///< Of the offsets alone, once a search has needed it.
};

/// Some rows of the fixed terms, times their coefficients.
Matrix fixed_margins(const Matrix& fixed_terms, Range rows, const Matrix& coefficients);

/// A family's samples in stretches that can be evaluated one at a time. A loss that is no sum over
/// samples has one stretch, and is collective.
struct FamilyStretch {
  Range rows;
  Family family;
  double share;  ///< Of its values, that counts in a sum over ranks.

  static std::vector<FamilyStretch> all_of(const Communicator& comm, const Family& family,
                                           const SampleTable& table);
};

/// Collective. Moves each fit from its coefficients towards its minimum by L-BFGS, and sets its
/// margins. The fits advance together, as the columns of one pass over Z.
///
/// With f the objective and f₀ the loss of the offsets, a fit stops when two steps running each
/// gain less than tolerance·min(f, f₀ − f), or after 50 steps. At a tolerance of 0 it goes on to a
/// scaled gradient of 1e-8, and the result is false if that was out of reach.
bool minimise_together(const LimitedMatrix& z, const Matrix& fixed_terms, std::span<RidgeFit> fits,
                       double tolerance, StopToken stop);

}  // namespace cosift
