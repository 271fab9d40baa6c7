#pragma once

#include <vector>

#include "engine/base/index.h"

namespace cosift {

// No tail is below 1e-300, so that none reads as 0.

/// The chance that F with the given degrees of freedom exceeds `f`.
double f_tail(double f, double numerator_freedom, double denominator_freedom);

/// The chance that Student's t is further from zero than `t`. Infinite freedom makes it normal.
double t_tails(double t, double freedom);
/// The t below which a given share lies.
double t_quantile(double share, double freedom);

/// The chance that χ² exceeds `statistic`.
double chi_square_tail(double statistic, double freedom);

/// The chance that `drawn` of `total` items include `hits` or more of the `marked` ones.
double hypergeometric_tail(Index hits, Index marked, Index drawn, Index total);

/// The false discovery rate at which each of the p-values would be accepted.
std::vector<double> benjamini_hochberg(const std::vector<double>& p);

}  // namespace cosift
