#pragma once

#include "engine/matrix/design.h"

namespace cosift {

/// Collective. The correlations among the features of a standardised design.
Matrix correlations(const Design& design);

/// Collective. The same for the pairs whose correlation is above about 0.65 in size. Other pairs
/// may be given as zero, which spares most of the work when there are many samples.
Matrix strong_correlations(const Design& design);

/// Collective. The rising positions of at most so many features whose correlation with some other
/// seems to be above 0.9 in size, going by a small sketch. It takes about 32p² multiplications.
Indices near_copies(const Design& design, Index most);

}  // namespace cosift
