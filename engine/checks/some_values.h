#pragma once

#include "engine/base/algebra.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// At most `most` of the positions, evenly spaced.
Indices evenly_spaced(const Indices& positions, Index most);

/// Collective. On the root, a column for each of the root's rising `positions` among all samples,
/// with its values of the root's rising `genes`.
Matrix values_on_root(const Samples& samples, const Indices& positions, const Indices& genes);

/// The lower median, or NaN of no values.
double median_of(std::vector<double> values);

}  // namespace cosift
