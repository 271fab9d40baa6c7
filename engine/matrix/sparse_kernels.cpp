#include "engine/matrix/sparse_kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <variant>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/interleaved.h"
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

  // The same for several vectors, whose entries for a column lie together.
  void dots(const RowMajorMatrix& v, double* sums) const {
    if (v.cols() == 1) {
      *sums = dot(v.data());
    } else {
      sum_scaled_rows({values, columns, size}, v.data(), v.cols(), sums);
    }
  }

  void add_to_each(RowMajorMatrix& out, const double* factors) const {
    if (out.cols() == 1) {
      add_to(out.data(), *factors);
    } else {
      add_to_rows({values, columns, size}, factors, out.cols(), out.data());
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

// Room for some vectors, a row a column. Several are padded with zeros to whole cache lines.
RowMajorMatrix interleaved_zeros(const Rows& a, Index vectors) {
  const Index lines = (vectors + interleaved_line - 1) / interleaved_line;
  return RowMajorMatrix::Zero(a.columns, vectors == 1 ? 1 : lines * interleaved_line);
}

// Adds rows of A·V to a column-major array.
class Products {
 public:
  Products(const Rows& a, const double* v, Index vectors)
      : a_(a), v_(interleaved_zeros(a, vectors)), sums_(v_.cols()) {
    v_.leftCols(vectors) = Eigen::Map<const Matrix>(v, a.columns, vectors);
    for (Index k = 0; k < vectors; ++k) shifts_.push_back(shift_dot(a, v + k * a.columns));
  }

  void add(Range rows, double* out) {
    for_each_row(a_, rows, [&](Index i, const auto& row) {
      row.dots(v_, sums_.data());
      for (Index k = 0; k < std::ssize(shifts_); ++k)
        out[k * std::ssize(a_.rows) + i] += sums_[k] - shifts_[k];
    });
  }

 private:
  const Rows& a_;
  RowMajorMatrix v_;
  Vector sums_;
  std::vector<double> shifts_;
};

// Sums A'R over the rows of a column-major R.
class TransposedProducts {
 public:
  TransposedProducts(const Rows& a, const double* r, Index vectors)
      : a_(a),
        r_(r),
        vectors_(vectors),
        sums_(interleaved_zeros(a, vectors)),
        factors_(Vector::Zero(sums_.cols())) {}

  void add(Range rows) {
    for_each_row(a_, rows, [&](Index i, const auto& row) {
      for (Index k = 0; k < vectors_; ++k) factors_[k] = r_[k * std::ssize(a_.rows) + i];
      row.add_to_each(sums_, factors_.data());
    });
  }

  // Once all rows are in.
  void add_total_to(double* out) const {
    Eigen::Map<Matrix>(out, a_.columns, vectors_) += sums_.leftCols(vectors_);
    for (Index k = 0; k < vectors_; ++k)
      subtract_shift(a_, r_ + k * std::ssize(a_.rows), out + k * a_.columns);
  }

 private:
  const Rows& a_;
  const double* r_;
  Index vectors_;
  RowMajorMatrix sums_;
  Vector factors_;
};

}  // namespace

void multiply(const Rows& a, const double* v, Index vectors, double* out) {
  std::fill_n(out, vectors * std::ssize(a.rows), 0);
  Products(a, v, vectors).add({0, std::ssize(a.rows)}, out);
}

void add_transposed(const Rows& a, const double* r, Index vectors, double* out) {
  TransposedProducts products(a, r, vectors);
  products.add({0, std::ssize(a.rows)});
  products.add_total_to(out);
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
  Products margins(a, pass.coefficients, pass.vectors);
  RuleRunner rule(pass.rule, rows, pass.vectors, pass.margins, pass.residuals);
  TransposedProducts gradient(a, pass.residuals, pass.vectors);
  double loss = 0;
  for (Index first = 0; first < rows; first += batch_rows) {
    const Range batch{first, std::min(first + batch_rows, rows)};
    margins.add(batch, pass.margins);
    loss += rule.run(batch);
    gradient.add(batch);
  }
  gradient.add_total_to(pass.gradient);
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
