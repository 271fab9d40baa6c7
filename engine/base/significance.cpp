#include "engine/base/significance.h"

#include <boost/math/tools/config.hpp>
// With constexpr tables, GCC copies all the factorials whenever Boost looks one up.
#undef BOOST_MATH_HAVE_CONSTEXPR_TABLES
#undef BOOST_MATH_CONSTEXPR_TABLE_FUNCTION
#define BOOST_MATH_CONSTEXPR_TABLE_FUNCTION

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace cosift {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

namespace {

double reportable(double p) {
  constexpr double least_p = 1e-300;
  return std::max(p, least_p);
}

}  // namespace

double f_tail(double f, double numerator_freedom, double denominator_freedom) {
  const double x = numerator_freedom * f;
  return reportable(x > denominator_freedom
                        ? boost::math::ibeta(denominator_freedom / 2, numerator_freedom / 2,
                                             denominator_freedom / (denominator_freedom + x),
                                             InDouble())
                        : boost::math::ibetac(numerator_freedom / 2, denominator_freedom / 2,
                                              x / (denominator_freedom + x), InDouble()));
}

double t_tails(double t, double freedom) {
  return std::isinf(freedom) ? reportable(std::erfc(std::abs(t) / std::numbers::sqrt2))
                             : f_tail(t * t, 1, freedom);
}

double t_quantile(double share, double freedom) {
  return quantile(boost::math::students_t_distribution<double, InDouble>(freedom), share);
}

double chi_square_tail(double statistic, double freedom) {
  return reportable(boost::math::gamma_q(freedom / 2, statistic / 2, InDouble()));
}

// Boost's distribution factors each term into primes, which takes minutes over all of GO.
double hypergeometric_tail(Index hits, Index marked, Index drawn, Index total) {
  if (hits <= std::max<Index>(0, marked + drawn - total)) return 1;
  const auto log_factorial = [](Index n) { return std::lgamma(static_cast<long double>(n + 1)); };
  const auto log_choose = [&](Index n, Index k) {
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
  };
  long double term = std::exp(log_choose(marked, hits) + log_choose(total - marked, drawn - hits) -
                              log_choose(total, drawn));
  long double tail = 0;
  for (Index k = hits; k <= std::min(marked, drawn); ++k) {
    tail += term;
    term *= static_cast<long double>((marked - k) * (drawn - k)) /
            ((k + 1) * (total - marked - drawn + k + 1));
  }
  return reportable(std::min(1.0, static_cast<double>(tail)));
}

std::vector<double> benjamini_hochberg(const std::vector<double>& p) {
  std::vector<std::pair<double, Index>> rising;
  rising.reserve(p.size());
  for (const double value : p) rising.emplace_back(value, std::ssize(rising));
  boost::sort::pdqsort_branchless(rising.begin(), rising.end(),
                                  [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<double> q(p.size());
  double least = 1;
  for (Index rank = std::ssize(p); rank > 0; --rank) {
    const Index i = rising[rank - 1].second;
    q[i] = least = std::min(least, p[i] * real(p.size()) / real(rank));
  }
  return q;
}

}  // namespace cosift
