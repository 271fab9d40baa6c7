#include "engine/cohort/panel_totals.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace cosift {
namespace {

// Returns their sum.
double read_scaled_counts(const RowMatrix& matrix, Index row, const Indices& panel,
                          std::vector<double>& counts) {
  counts.resize(panel.size());
  matrix.read(row, panel, counts.data());
  double sum = 0;
  for (double& value : counts) {
    if (value != 0) value = std::exp2(value) - 1;
    if (!std::isnan(value)) sum += value;
  }
  return sum;
}

}  // namespace

double panel_total_for(const Samples& samples, const Indices& panel) {
  constexpr double largest_total = 1e6;
  std::vector<double> counts;
  std::vector<double> sums;
  for (const Index row : samples.rows) {
    if (const double sum = read_scaled_counts(samples.matrix, row, panel, counts); sum > 0)
      sums.push_back(sum);
  }
  sums = sorted(samples.comm.gather(std::span(sums)));
  const double median = sums.empty() ? 1 : std::clamp(sums[sums.size() / 2], 1.0, largest_total);
  return samples.comm.from_root(std::pow(10.0, std::round(std::log10(median))));
}

Samples by_panel_totals(const Samples& samples, const Indices& panel, double total) {
  SparsePattern pattern(samples.matrix.columns());
  std::vector<double> values;
  std::vector<double> counts;
  for (const Index row : samples.rows) {
    pattern.offsets.resize(row + 1, std::ssize(values));
    const double sum = read_scaled_counts(samples.matrix, row, panel, counts);
    for (std::size_t k = 0; k < panel.size(); ++k) {
      if (counts[k] == 0) continue;
      pattern.add(panel[k]);
      values.push_back(std::log2(1 + total * (counts[k] / sum)));
    }
  }
  pattern.offsets.resize(samples.matrix.rows() + 1, std::ssize(values));
  return {samples.comm, RowMatrix::sparse(std::move(pattern), std::move(values)), samples.rows,
          panel};
}

}  // namespace cosift
