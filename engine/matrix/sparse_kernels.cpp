#include "engine/matrix/sparse_kernels.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <variant>
#include <vector>

#include "engine/matrix/logistic.h"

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
};

template <class Visit>
void for_each_row(const Rows& a, Visit visit) {
  std::visit(
      [&]<class T>(const T* values) {
        for (Index i = 0; i < std::ssize(a.rows); ++i) {
          const Index first = a.offsets[a.rows[i]];
          visit(i, Row<T>{values + first, a.indices + first, a.offsets[a.rows[i] + 1] - first});
        }
      },
      a.values);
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

double logistic_pass(const Rows& a, const LogisticPass& pass) {
  const double shift = shift_dot(a, pass.coefficients);
  double loss = 0;
  for_each_row(a, [&](Index i, const auto& row) {
    pass.margins[i] += row.dot(pass.coefficients) - shift;
    const LogisticTerms terms = logistic_terms(pass.margins[i], pass.labels[i],
                                               pass.weights != nullptr ? pass.weights[i] : 1);
    loss += terms.loss;
    pass.residuals[i] = terms.residual;
    row.add_to(pass.gradient, terms.residual);
  });
  subtract_shift(a, pass.residuals, pass.gradient);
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
        if (*place == *entry) block[j] = scaled(j, values[entry - a.indices]);
      }
    }
  };
  std::visit(copy, a.values, out);
}

}  // namespace cosift::kernels::sparse
