#pragma once

#include <functional>

namespace cosift {

/// A local minimum between two ends, by Brent's method. It begins at their golden section, as R's
/// `optimize` does and Boost's does not, so that of several minima it finds the one that R finds.
double brent_minimum(const std::function<double(double)>& function, double low, double high);

}  // namespace cosift
