#include "engine/matrix/sparse_kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <variant>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/block_pass.h"
#include "engine/matrix/row_rule.h"

namespace cosift::kernels::sparse {
namespace {

template <class T, class Number>
struct Row {
  const T* values;
  const Number* columns;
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

template <class T>
T filled(const Rows& a, Index column, T value) {
  return a.fill != nullptr && std::isnan(value) ? static_cast<T>(a.fill[column]) : value;
}

template <class Visit>
void for_each_row(const Rows& a, Range positions, Visit visit) {
  std::visit(
      [&]<class T>(const T* /*values*/) {
        std::vector<T> copy;
        for (Index i = positions.begin; i < positions.end; ++i) {
          std::span<const T> values = a.stored<T>(a.rows[i]);
          const ColumnNumbers columns = a.columns_of(a.rows[i]);
          if (a.fill != nullptr) {
            copy.resize(values.size());
            for (Index k = 0; k < std::ssize(copy); ++k) copy[k] = filled(a, columns[k], values[k]);
            values = copy;
          }
          columns.visit([&]<class Number>(const Number* numbers) {
            visit(i, Row<T, Number>{values.data(), numbers, std::ssize(values)});
          });
        }
      },
      a.values);
}

template <class Visit>
void for_each_row(const Rows& a, Visit visit) {
  for_each_row(a, {0, std::ssize(a.rows)}, visit);
}

// The shift's part of A·V is the same for every row.
void subtract_shift_from_margins(const Rows& a, const double* v, Index vectors, double* margins) {
  if (a.shift == nullptr) return;
  Eigen::Map<Matrix>(margins, std::ssize(a.rows), vectors).rowwise() -=
      Eigen::Map<const Eigen::RowVectorXd>(a.shift, a.columns)
          .lazyProduct(Eigen::Map<const Matrix>(v, a.columns, vectors))
          .eval();
}

void subtract_shift_from_sums(const Rows& a, const double* r, Index vectors, double* sums) {
  if (a.shift == nullptr) return;
  const Eigen::RowVectorXd totals =
      Eigen::Map<const Matrix>(r, std::ssize(a.rows), vectors).colwise().sum();
  Eigen::Map<Matrix>(sums, a.columns, vectors) -=
      Eigen::Map<const Vector>(a.shift, a.columns).lazyProduct(totals);
}

double pass_of_one_vector(const Rows& a, const FusedPass& pass) {
  const Index rows = std::ssize(a.rows);
  RuleRunner rule(pass.rule, rows, 1, pass.margins, pass.residuals);
  double loss = 0;
  for (Index first = 0; first < rows; first += batch_rows) {
    const Range batch{first, std::min(first + batch_rows, rows)};
    for_each_row(a, batch,
                 [&](Index i, const auto& row) { pass.margins[i] += row.dot(pass.coefficients); });
    loss += rule.run(batch);
    for_each_row(a, batch,
                 [&](Index i, const auto& row) { row.add_to(pass.gradient, pass.residuals[i]); });
  }
  return loss;
}

}  // namespace

void multiply(const Rows& a, const double* v, Index vectors, double* out) {
  if (vectors == 1) {
    for_each_row(a, [&](Index i, const auto& row) { out[i] = row.dot(v); });
  } else {
    std::fill_n(out, vectors * std::ssize(a.rows), 0);
    run_by_blocks({PassKind::product, a, vectors, v, out});
  }
  subtract_shift_from_margins(a, v, vectors, out);
}

void add_transposed(const Rows& a, const double* r, Index vectors, double* out) {
  if (vectors == 1) {
    for_each_row(a, [&](Index i, const auto& row) { row.add_to(out, r[i]); });
  } else {
    run_by_blocks(
        {.kind = PassKind::transposed, .a = a, .vectors = vectors, .weights = r, .gradient = out});
  }
  subtract_shift_from_sums(a, r, vectors, out);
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
  subtract_shift_from_margins(a, pass.coefficients, pass.vectors, pass.margins);
  const double loss = pass.vectors == 1 ? pass_of_one_vector(a, pass)
                                        : run_by_blocks(Pass::of(PassKind::fused, a, pass));
  subtract_shift_from_sums(a, pass.residuals, pass.vectors, pass.gradient);
  return loss;
}

void copy_scaled(const Rows& a, const Scaling& scaling, Block out, Index stride) {
  const Index count = std::ssize(scaling.columns);
  const Index first = scaling.columns.front();
  const Index last = scaling.columns.back();
  // Values of the other columns go to a spare place, which is quicker than asking for each.
  std::vector<std::int32_t> places(last - first + 1, static_cast<std::int32_t>(count));
  for (std::int32_t j = 0; j < count; ++j) places[scaling.columns[j] - first] = j;
  std::vector<double> row(count + 1);
  const auto copy = [&]<class Out>(Out* block) {
    for_each_row(a, [&](Index i, const auto& stored) {
      Index k =
          std::lower_bound(stored.columns, stored.columns + stored.size, first) - stored.columns;
      std::ranges::fill(row, 0);
      for (; k < stored.size && stored.columns[k] <= last; ++k)
        row[places[stored.columns[k] - first]] = stored.values[k];
      const double factor = scaling.row_factors != nullptr ? scaling.row_factors[i] : 1;
      for (Index j = 0; j < count; ++j)
        block[i * stride + j] =
            static_cast<Out>((row[j] - scaling.centres[j]) * scaling.column_factors[j] * factor);
    });
  };
  std::visit(copy, out);
}

}  // namespace cosift::kernels::sparse
