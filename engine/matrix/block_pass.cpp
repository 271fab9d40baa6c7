#include "engine/matrix/block_pass.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/block_products.h"
#include "engine/matrix/row_rule.h"

namespace cosift::kernels {
namespace {

template <class F>
using Buffer = Eigen::Matrix<F, Eigen::Dynamic, 1>;

// Subnormal numbers slow some processors a hundredfold.
template <class F>
F rounded(double value) {
  return std::is_same_v<F, float> && std::abs(value) < 1e-25 ? 0 : static_cast<F>(value);
}

// Vectors with an entry for each column, laid out as the block products want them.
template <class F>
class Table {
 public:
  Table(const Rows& a, Index vectors)
      : columns_(a.columns), vectors_(vectors), is_sparse_(a.offsets != nullptr) {
    constexpr Index least = sparse::least_row_bytes / sizeof(F);
    constexpr Index most = sparse::most_row_bytes / sizeof(F);
    while (width_ < vectors) {
      const auto rounded_up = static_cast<Index>(std::bit_ceil<std::size_t>(vectors - width_));
      const Index count = is_sparse_ ? std::clamp(rounded_up, least, most) : vectors;
      parts_.push_back({width_, count, Buffer<F>::Zero(count * dense::vector_stride(columns_))});
      width_ += count;
    }
  }

  // The vectors, and the padding after them.
  Index width() const { return width_; }

  void fill_from(const double* vectors) {
    each_entry([&](Index place, F& entry) { entry = rounded<F>(vectors[place]); });
  }

  // Leaves zeros.
  void add_to(double* vectors) {
    each_entry([&](Index place, F& entry) { vectors[place] += std::exchange(entry, 0); });
  }

  void apply(BlockProduct product, const Rows& block, F* by_row, Index row_stride) {
    for (Part& part : parts_) {
      (is_sparse_ ? sparse::block_product : dense::block_product)(
          product, block,
          BlockArrays<F>{part.count, part.entries.data(), by_row + part.first * row_stride,
                         row_stride});
    }
  }

 private:
  struct Part {
    Index first;
    Index count;
    Buffer<F> entries;
  };

  // A few columns at a time, so that a row-major part is transposed in cache.
  template <class Visit>
  void each_entry(Visit visit) {
    constexpr Index stretch = 128;
    for (Part& part : parts_) {
      const Index column_step = is_sparse_ ? part.count : 1;
      const Index vector_step = is_sparse_ ? 1 : dense::vector_stride(columns_);
      for (Index first = 0; first < columns_; first += stretch) {
        const Index end = std::min(first + stretch, columns_);
        for (Index v = part.first; v < std::min(part.first + part.count, vectors_); ++v) {
          F* const entries = part.entries.data() + (v - part.first) * vector_step;
          for (Index j = first; j < end; ++j) visit(v * columns_ + j, entries[j * column_step]);
        }
      }
    }
  }

  Index columns_;
  Index vectors_;
  bool is_sparse_;
  Index width_ = 0;
  std::vector<Part> parts_;
};

// Multiplies a block of rows, runs the rule on it, and adds its gradients while it is in cache.
template <class F>
double run_in(const Pass& pass) {
  constexpr bool is_step = std::is_same_v<F, float>;
  const Index rows = std::ssize(pass.a.rows);
  const Index height = pass.a.offsets != nullptr ? sparse::block_height : dense::block_height;
  // Sums in single precision go to double after so many rows; sparse ones add to few of them.
  const Index rows_a_sum = (pass.a.offsets != nullptr ? 128 : 32) * height;
  std::optional<Table<F>> coefficients;
  // Most fits begin at zero.
  if (pass.coefficients != nullptr &&
      std::any_of(pass.coefficients, pass.coefficients + pass.vectors * pass.a.columns,
                  [](double value) { return value != 0; }))
    coefficients.emplace(pass.a, pass.vectors).fill_from(pass.coefficients);
  Table<F> sums(pass.a, pass.kind == PassKind::product ? 0 : pass.vectors);
  Buffer<F> by_row(height * (coefficients ? coefficients->width() : sums.width()));
  Vector before = Vector::Zero(by_row.size());  // The residuals that a step starts from.
  std::optional<RuleRunner> rule;
  if (pass.rule != nullptr)
    rule.emplace(*pass.rule, rows, pass.vectors, pass.margins, pass.residuals);
  const double* const factors = rule ? pass.residuals : pass.weights;

  double loss = 0;
  Rows block = pass.a;
  for (Index first = 0; first < rows; first += height) {
    const Index count = std::min(height, rows - first);
    block.rows = pass.a.rows.subspan(first, count);
    // Calls `visit` with each entry's place in by_row, and in the pass's arrays.
    const auto each_entry = [&](auto visit) {
      for (Index v = 0; v < pass.vectors; ++v) {
        for (Index i = 0; i < count; ++i) visit(v * height + i, v * rows + first + i);
      }
    };
    if (coefficients) {
      coefficients->apply(BlockProduct::multiply, block, by_row.data(), height);
      each_entry([&](Index k, Index i) { pass.margins[i] += by_row[k]; });
    }
    if (pass.kind == PassKind::product) continue;
    if (is_step) each_entry([&](Index k, Index i) { before[k] = factors[i]; });
    if (rule) loss += rule->run({first, first + count});
    by_row.setZero();
    each_entry([&](Index k, Index i) { by_row[k] = rounded<F>(factors[i] - before[k]); });
    sums.apply(
        pass.kind == PassKind::squares ? BlockProduct::add_squares : BlockProduct::add_transposed,
        block, by_row.data(), height);
    if (is_step && (first + height) % rows_a_sum == 0) sums.add_to(pass.gradient);
  }
  sums.add_to(pass.gradient);
  return loss;
}

}  // namespace

double run_by_blocks(const Pass& pass) {
  return pass.kind == PassKind::step ? run_in<float>(pass) : run_in<double>(pass);
}

}  // namespace cosift::kernels
