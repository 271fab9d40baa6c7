#include "io/cohort/value_survey.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "engine/checks/some_values.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

// A value's bin is the sign, the exponent and the first three fraction bits of its float.
constexpr int dropped_bits = 20;
constexpr Index bins_of_a_sign = Index{1} << (31 - dropped_bits);
constexpr double largest_surveyed = 1e18;

Index bin_of(double value) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> dropped_bits;
}

double start_of(Index bin) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bin) << dropped_bits);
}

// Collective. A few samples on another scale must not settle the transform of all the others.
Indices on_usual_scale(const Communicator& comm, const RowMatrix& matrix, const Indices& rows) {
  std::vector<double> sizes;
  for (const Index row : rows) {
    double sum = 0;
    double count = 0;
    matrix.for_each_stored(row, [&](Index /*column*/, double value) {
      sum += std::abs(value) < largest_surveyed ? std::abs(value) : 0;
      count += real(std::abs(value) > 0);
    });
    sizes.push_back(sum / std::max(count, 1.0));
  }
  const double usual = median_of(comm.all_gather(std::span(sizes)));
  const Indices kept = pick(rows, where(std::ssize(rows), [&](Index i) {
                              return sizes[i] <= 8 * usual && 8 * sizes[i] >= usual;
                            }));
  return 10 * comm.sum(std::ssize(kept)) > 9 * comm.sum(std::ssize(rows)) ? kept : rows;
}

}  // namespace

Indices surveyed_rows(const Communicator& comm, Index local_count, Index genes) {
  // Enough for a 99th percentile, in about a millisecond.
  constexpr Index least_samples = 32;
  constexpr Index enough_values = Index{1} << 18;
  const Index samples = comm.sum(local_count);
  const Range mine = local_range(comm, local_count);
  const Index count = std::min(samples, std::max(least_samples, enough_values / genes));
  Indices rows;
  for (Index k = 0; k < count; ++k) {
    const Index position = k * samples / count;
    if (position >= mine.begin && position < mine.end) rows.push_back(position - mine.begin);
  }
  return rows;
}

ValueSurvey ValueSurvey::of(const Communicator& comm, const RowMatrix& matrix,
                            const Indices& surveyed) {
  const Indices rows = on_usual_scale(comm, matrix, surveyed);
  ValueSurvey survey{.samples = std::ssize(rows), .genes = matrix.columns()};
  std::vector<double> bins(2 * bins_of_a_sign);
  std::vector<double> negated_maxima(survey.genes);
  for (const Index row : rows) {
    Index fractions = 0;
    double largest = 0;
    matrix.for_each_stored(row, [&](Index j, double value) {
      if (value == 0 || !(std::abs(value) < largest_surveyed)) return;
      ++bins[bin_of(value)];
      const bool is_whole = real(static_cast<Index>(value)) == value;
      survey.whole += Index{is_whole} * Index{value > 0};
      fractions += Index{!is_whole};
      largest = std::max(largest, value);
      negated_maxima[j] = std::min(negated_maxima[j], -value);
    });
    survey.logged_samples += Index{fractions > 0 && largest <= largest_logarithm};
    survey.linear_samples += Index{largest > 1000};
  }
  for (Index* count :
       {&survey.samples, &survey.whole, &survey.logged_samples, &survey.linear_samples})
    *count = comm.sum(*count);
  comm.sum(bins);
  comm.min(negated_maxima);

  const auto first_negative = bins.begin() + bins_of_a_sign;
  survey.bins.assign(bins.begin(), first_negative);
  survey.positives = static_cast<Index>(std::reduce(bins.begin(), first_negative));
  survey.negatives = static_cast<Index>(std::reduce(first_negative, bins.end()));
  survey.coded_genes =
      std::ranges::count_if(negated_maxima, [](double most) { return -most <= 2; });
  const Index strays = std::min<Index>(4, survey.genes / 50);
  std::ranges::nth_element(negated_maxima, negated_maxima.begin() + strays);
  survey.largest = std::abs(negated_maxima[strays]);
  return survey;
}

double ValueSurvey::quantile(double share) const {
  Index bin = 0;
  for (double below = bins[0]; below < share * real(positives);) below += bins[++bin];
  return start_of(bin);
}

Index ValueSurvey::levels() const {
  return std::count_if(bins.begin(), bins.begin() + bin_of(largest) + 1,
                       [](double count) { return count > 0; });
}

double ValueSurvey::share_at_top() const {
  return bins[bin_of(largest)] / real(positives);
}

}  // namespace cosift
