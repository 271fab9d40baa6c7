#pragma once

#include <cmath>

namespace cosift {

/// The nearest number of so many binary digits. The last digits of a sum over samples depend on how
/// the ranks share them, and this drops those.
inline double with_bits(double x, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
}

}  // namespace cosift
