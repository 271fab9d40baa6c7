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

// Some rows of the matrix, of which those that are no samples are left empty.
RowMatrix normalised_rows(const Samples& samples, Range rows, const Indices& panel, double total) {
  SparsePattern pattern(samples.matrix.columns());
  std::vector<double> values;
  std::vector<double> counts;
  for (Index row = rows.begin; row < rows.end; ++row, pattern.end_row()) {
    if (!std::ranges::binary_search(samples.rows, row)) continue;
    const double sum = read_scaled_counts(samples.matrix, row, panel, counts);
    for (std::size_t k = 0; k < panel.size(); ++k) {
      if (counts[k] == 0) continue;
      pattern.add(panel[k]);
      values.push_back(std::log2(1 + total * (counts[k] / sum)));
    }
  }
  return RowMatrix::sparse(std::move(pattern), std::move(values));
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
  const auto block = [&](Range rows) { return normalised_rows(samples, rows, panel, total); };
  const RowMatrix& given = samples.matrix;
  const Index row_bytes = std::ssize(panel) * RowMatrix::bytes_a_value(true, true, given.columns());
  Samples normalised{samples.comm, {}, samples.rows, panel};
  samples.comm.agree([&] {
    // The vectors may have twice the room that they use.
    normalised.matrix =
        given.scratch() ? RowMatrix::on_scratch(given.scratch(), given.rows(), 2 * row_bytes, block)
                        : block({0, given.rows()});
  });
  return normalised;
}

void in_blocks_by_panel_totals(const Samples& samples, const Indices& panel, double total,
                               const std::function<void(const Samples&, Index)>& visit) {
  if (total == 0) return visit(samples, 0);
  const Index height = (Index{1} << 19) / (std::ssize(panel) + 1) + 1;
  for (Index first = 0; first < samples.local_count(); first += height) {
    Indices rows =
        pick(samples.rows, sequence({first, std::min(first + height, samples.local_count())}));
    const Range span{rows.front(), rows.back() + 1};
    for (Index& row : rows) row -= span.begin;
    visit({samples.comm, normalised_rows(samples, span, panel, total), rows, panel}, first);
  }
}

}  // namespace cosift
