#pragma once

#include "engine/matrix/design.h"

namespace cosift {

/// Collective. The correlations among the features of a standardised design.
Matrix correlations(const Design& design);

/// Collective. The same for the pairs whose correlation is above about 0.65 in size. Other pairs
/// may be given as zero, which spares most of the work when there are many samples.
Matrix strong_correlations(const Design& design);

}  // namespace cosift
