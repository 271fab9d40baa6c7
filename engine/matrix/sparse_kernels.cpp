#include "engine/matrix/sparse_kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <variant>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/row_rule.h"

namespace cosift::kernels::sparse {
namespace {

template <class T>
struct Row {
  const T* values;
  const std::int32_t* columns;
  Index size;

  double dot(const double* v) const {
    // Separate sums keep several additions in flight.
    std::array<double, 4> sums{};
    Index k = 0;
    for (; k + 4 <= size; k += 4) {
      for (Index s = 0; s < 4; ++s) sums[s] += values[k + s] * v[columns[k + s]];
    }
    for (; k < size; ++k) sums[0] += values[k] * v[columns[k]];
    return sums[0] + sums[1] + sums[2] + sums[3];
  }

  void add_to(double* out, double factor) const {
    for (Index k = 0; k < size; ++k) out[columns[k]] += factor * values[k];
  }

  // The same for `count` vectors whose entries for a column lie together.
  void dots(const double* v, Index count, double* __restrict sums) const {
    if (count == 1) {
      *sums = dot(v);
      return;
    }
    std::fill_n(sums, count, 0);
    for (Index k = 0; k < size; ++k) {
      const double value = values[k];
      const double* const factors = v + columns[k] * count;
      for (Index c = 0; c < count; ++c) sums[c] += value * factors[c];
    }
  }

  void add_to_each(double* __restrict out, Index count, const double* factors) const {
    if (count == 1) {
      add_to(out, *factors);
      return;
    }
    for (Index k = 0; k < size; ++k) {
      const double value = values[k];
      double* const sums = out + columns[k] * count;
      for (Index c = 0; c < count; ++c) sums[c] += value * factors[c];
    }
  }
};

template <class T>
T filled(const Rows& a, Index column, T value) {
  return a.fill != nullptr && std::isnan(value) ? static_cast<T>(a.fill[column]) : value;
}

template <class Visit>
void for_each_row(const Rows& a, Range positions, Visit visit) {
  std::visit(
      [&]<class T>(const T* values) {
        std::vector<T> copy;
        for (Index i = positions.begin; i < positions.end; ++i) {
          const Index first = a.offsets[a.rows[i]];
          Row<T> row{values + first, a.indices + first, a.offsets[a.rows[i] + 1] - first};
          if (a.fill != nullptr) {
            copy.resize(row.size);
            for (Index k = 0; k < row.size; ++k) copy[k] = filled(a, row.columns[k], row.values[k]);
            row.values = copy.data();
          }
          visit(i, row);
        }
      },
      a.values);
}

template <class Visit>
void for_each_row(const Rows& a, Visit visit) {
  for_each_row(a, {0, std::ssize(a.rows)}, visit);
}

double shift_dot(const Rows& a, const double* v) {
  return a.shift != nullptr ? std::inner_product(v, v + a.columns, a.shift, 0.0) : 0;
}

void subtract_shift(const Rows& a, const double* r, double* out) {
  if (a.shift == nullptr) return;
  const double total = std::accumulate(r, r + a.rows.size(), 0.0);
  for (Index j = 0; j < a.columns; ++j) out[j] -= total * a.shift[j];
}

}  // namespace

void multiply(const Rows& a, const double* v, Index vectors, double* out) {
  std::vector<double> shifts;
  for (Index k = 0; k < vectors; ++k) shifts.push_back(shift_dot(a, v + k * a.columns));
  for_each_row(a, [&](Index i, const auto& row) {
    for (Index k = 0; k < vectors; ++k) {
      out[k * std::ssize(a.rows) + i] = row.dot(v + k * a.columns) - shifts[k];
    }
  });
}

void add_transposed(const Rows& a, const double* r, Index vectors, double* out) {
  const Index rows = std::ssize(a.rows);
  for_each_row(a, [&](Index i, const auto& row) {
    for (Index k = 0; k < vectors; ++k) row.add_to(out + k * a.columns, r[k * rows + i]);
  });
  for (Index k = 0; k < vectors; ++k) subtract_shift(a, r + k * rows, out + k * a.columns);
}

void add_moments(const Rows& a, const double* weights, double* sums, double* squares) {
  const std::vector<double> none(a.shift != nullptr ? 0 : a.columns);
  const double* shift = a.shift != nullptr ? a.shift : none.data();
  // Summed in the same order, a full column's stored weight is exactly the total.
  std::vector<double> stored_weight(a.columns);
  double total = 0;
  for_each_row(a, [&](Index i, const auto& row) {
    total += weights[i];
    for (Index k = 0; k < row.size; ++k) {
      const Index j = row.columns[k];
      const double x = row.values[k] - shift[j];
      sums[j] += weights[i] * x;
      squares[j] += weights[i] * x * x;
      stored_weight[j] += weights[i];
    }
  });
  for (Index j = 0; j < a.columns; ++j) {
    sums[j] -= (total - stored_weight[j]) * shift[j];
    squares[j] += (total - stored_weight[j]) * shift[j] * shift[j];
  }
}

double fused_pass(const Rows& a, const FusedPass& pass) {
  const Index rows = std::ssize(a.rows);
  const Index count = pass.vectors;
  const RowMajorMatrix coefficients = Eigen::Map<const Matrix>(pass.coefficients, a.columns, count);
  RowMajorMatrix gradient = RowMajorMatrix::Zero(a.columns, count);
  std::vector<double> shifts;
  for (Index k = 0; k < count; ++k)
    shifts.push_back(shift_dot(a, pass.coefficients + k * a.columns));
  RuleRunner rule(pass.rule, rows, count, pass.margins, pass.residuals);
  std::vector<double> of_row(count);
  double loss = 0;
  for (Index first = 0; first < rows; first += batch_rows) {
    const Range batch{first, std::min(first + batch_rows, rows)};
    for_each_row(a, batch, [&](Index i, const auto& row) {
      row.dots(coefficients.data(), count, of_row.data());
      for (Index k = 0; k < count; ++k) pass.margins[k * rows + i] += of_row[k] - shifts[k];
    });
    loss += rule.run(batch);
    for_each_row(a, batch, [&](Index i, const auto& row) {
      for (Index k = 0; k < count; ++k) of_row[k] = pass.residuals[k * rows + i];
      row.add_to_each(gradient.data(), count, of_row.data());
    });
  }
  Eigen::Map<Matrix>(pass.gradient, a.columns, count) += gradient;
  for (Index k = 0; k < count; ++k)
    subtract_shift(a, pass.residuals + k * rows, pass.gradient + k * a.columns);
  return loss;
}

void copy_scaled(const Rows& a, const Scaling& scaling, Block out, Index stride) {
  const auto copy = [&]<class Out>(const auto* values, Out* block) {
    for (Index i = 0; i < std::ssize(a.rows); ++i, block += stride) {
      const double factor = scaling.row_factors != nullptr ? scaling.row_factors[i] : 1;
      const auto scaled = [&](Index j, double value) {
        return static_cast<Out>((value - scaling.centres[j]) * scaling.column_factors[j] * factor);
      };
      for (Index j = 0; j < std::ssize(scaling.columns); ++j) block[j] = scaled(j, 0);
      const std::int32_t* const end = a.indices + a.offsets[a.rows[i] + 1];
      auto place = scaling.columns.begin();
      for (const auto* entry = std::lower_bound(a.indices + a.offsets[a.rows[i]], end, *place);
           entry != end && *entry <= scaling.columns.back(); ++entry) {
        place = std::lower_bound(place, scaling.columns.end(), *entry);
        const Index j = place - scaling.columns.begin();
        if (*place == *entry) block[j] = scaled(j, filled(a, *entry, values[entry - a.indices]));
      }
    }
  };
  std::visit(copy, a.values, out);
}

}  // namespace cosift::kernels::sparse
