#pragma once

#include "engine/matrix/design.h"

namespace cosift {

/// Collective. Loadings F, a row a feature, such that the correlations of a standardised design
/// are near FF' off the diagonal. Expression data has a few such factors, and their large
/// eigenvalues are what holds L-BFGS back. Empty if the design is too small to repay the search.
Matrix common_factors(const Design& design);

}  // namespace cosift
