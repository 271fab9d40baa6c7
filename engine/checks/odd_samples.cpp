#include "engine/checks/odd_samples.h"

#include <algorithm>
#include <cmath>

#include "engine/checks/some_values.h"

namespace cosift {
namespace {

// Of a sample's values that are neither zero nor missing.
struct SampleScale {
  double count = 0;
  double size = 0;  // Their mean, without their signs.
  double spread = 0;
  bool is_all_missing = false;
};

template <class T>
SampleScale scale_of(std::span<T> stored) {
  const Eigen::Map<const Eigen::ArrayX<T>> row(stored.data(), std::ssize(stored));
  const double squares = row.square().sum();
  if (std::isnan(squares)) {
    std::vector<T> known;
    std::ranges::copy_if(stored, std::back_inserter(known), [](T x) { return !std::isnan(x); });
    return known.empty() ? SampleScale{.is_all_missing = true} : scale_of(std::span(known));
  }
  int nonzero = 0;
  for (const T value : stored) nonzero += int{value != 0};
  if (nonzero == 0) return {};
  const double count = nonzero;
  const double size = row.abs().sum() / count;
  const double variance = squares / count - std::pow(row.sum() / count, 2);
  if (variance > 1e-3 * size * size) return {count, size, std::sqrt(variance)};
  // That difference has lost its digits.
  const double first = *std::ranges::find_if(stored, [](T value) { return value != 0; });
  const Array offsets = (row != 0).select(row.template cast<double>() - first, 0);
  return {count, size,
          std::sqrt(
              std::max(0.0, offsets.square().sum() / count - std::pow(offsets.sum() / count, 2)))};
}

// For each sample its ratio to the median, or 1 unless that is both beyond `least_ratio` and far
// beyond the ratios of the other samples.
std::vector<double> outlying_ratios(std::vector<double> values, double least_ratio) {
  const double usual = median_of(values);
  std::vector<double> distances;
  for (double& value : values) {
    value = usual > 0 ? value / usual : 1;
    distances.push_back(std::abs(std::log(value)));
  }
  constexpr double ten_deviations = 14.8;  // In median distances.
  const double bar = std::max(std::log(least_ratio), ten_deviations * median_of(distances));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = distances[i] > bar ? values[i] : 1;
  return values;
}

Findings other_scales(const std::vector<SampleScale>& scales, double least_values,
                      const NameOf& name_of) {
  // Natural and binary logarithms differ by a factor of 1.44.
  const std::vector<double> sizes = outlying_ratios(each(scales, &SampleScale::size), 1.4);
  // An inbred line's genotypes have no spread.
  const bool may_be_genotypes = median_of(each(scales, &SampleScale::size)) <= 2;
  const std::vector<double> spreads =
      outlying_ratios(each(scales, &SampleScale::spread), may_be_genotypes ? INFINITY : 3);
  const std::vector<double> counts = outlying_ratios(each(scales, &SampleScale::count), 10);
  Names names;
  Names reasons;
  for (Index i = 0; i < std::ssize(scales); ++i) {
    const bool is_judged = scales[i].count >= least_values;
    const std::string reason =
        counts[i] < 1 ? fmt::format("has only {:.0f} values that are not zero", scales[i].count)
        : is_judged && sizes[i] != 1 ? fmt::format("has {:.3g} times the usual size", sizes[i])
        : is_judged && spreads[i] != 1
            ? fmt::format("has {:.3g} times the usual spread", spreads[i])
            : "";
    if (reason.empty()) continue;
    names.push_back(name_of(i));
    reasons.push_back(fmt::format("'{}' {}", names.back(), reason));
  }
  if (names.empty()) return {};
  return {{Finding::Kind::sample_scale, list_names(names), Finding::Action::warned,
           fmt::format("the values of {} are on another scale than the others': {}. Check how they "
                       "were measured and normalised, or leave them out.",
                       counted(std::ssize(names), "sample"), list_names(reasons, 8))}};
}

}  // namespace

OddSamples odd_samples(const Samples& samples, const NameOf& name_of) {
  std::vector<SampleScale> mine;
  for (const Index row : samples.rows)
    samples.matrix.with_row(row, [&](auto values) { mine.push_back(scale_of(values)); });
  const std::vector<SampleScale> scales = samples.comm.gather(std::span(mine));
  if (scales.empty()) return {};

  const double genes = real(samples.matrix.columns());
  const std::vector<SampleScale> filled =
      pick(scales, where(std::ssize(scales), [&](Index i) { return scales[i].count > 0; }));
  const double usual_count = median_of(each(filled, &SampleScale::count));
  const bool are_marks = median_of(each(filled, &SampleScale::spread)) == 0;
  // Fewer values say little about a sample, and a few sparse genes may well be all zeros.
  const double least_values = usual_count == genes && !are_marks ? 12 : 20;
  // A tumour may have none of the mutations that are listed.
  const bool is_judged = usual_count >= least_values && (!are_marks || 4 * usual_count >= genes);
  const auto is_empty = [&](Index i) {
    const bool is_constant = scales[i].count == genes && scales[i].spread == 0 && !are_marks;
    return (scales[i].is_all_missing && !samples.matrix.is_sparse()) ||
           (is_judged && (scales[i].count == 0 || is_constant));
  };
  OddSamples odd{where(std::ssize(scales), is_empty), {}};
  const Indices others = where(std::ssize(scales), std::not_fn(is_empty));
  if (is_judged && !are_marks)
    odd.findings = other_scales(pick(scales, others), least_values,
                                [&](Index i) { return name_of(others[i]); });
  if (odd.empty.empty()) return odd;
  Names names;
  std::ranges::transform(odd.empty, std::back_inserter(names), name_of);
  odd.findings.push_back(
      {Finding::Kind::empty_sample, list_names(names), Finding::Action::left_out,
       fmt::format("left out {} whose values are all zero, all missing or all the same: {}.",
                   counted(std::ssize(names), "empty sample"), list_names(names))});
  return odd;
}

}  // namespace cosift
