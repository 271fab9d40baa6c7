#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "engine/matrix/block_products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/sparse_blocks.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::sparse::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class F, class T, int Width, bool Filled>
class Sweep {
 public:
  Sweep(const Rows& a, const BlockArrays<F>& arrays) : a_(a), arrays_(arrays) {}

  // A row's even and odd values have a sum each, which keeps several additions in flight.
  void multiply() const {
    for (Index i = 0; i < std::ssize(a_.rows); ++i) {
      Vec sums[2 * registers];
      std::fill_n(sums, 2 * registers, hn::Zero(Tag()));
      each_value(i, [&](int parity, F value, const F* entries) HWY_ATTR {
        Vec* const to = sums + parity * registers;
        for (int r = 0; r < registers; ++r)
          to[r] = hn::MulAdd(hn::Set(Tag(), value), hn::LoadU(Tag(), entries + r * lanes), to[r]);
      });
      F products[Width];
      for (int r = 0; r < registers; ++r)
        hn::StoreU(hn::Add(sums[r], sums[registers + r]), Tag(), products + r * lanes);
      for (Index v = 0; v < Width; ++v) arrays_.by_row[v * arrays_.row_stride + i] = products[v];
    }
  }

  template <bool Squared>
  void add_transposed() const {
    F factors[block_height * Width];
    for (Index v = 0; v < Width; ++v) {
      for (Index i = 0; i < std::ssize(a_.rows); ++i)
        factors[i * Width + v] = arrays_.by_row[v * arrays_.row_stride + i];
    }
    for (Index i = 0; i < std::ssize(a_.rows); ++i) {
      Vec held[registers];
      for (int r = 0; r < registers; ++r)
        held[r] = hn::LoadU(Tag(), &factors[i * Width + r * lanes]);
      each_value(i, [&](int /*parity*/, F value, F* entries) HWY_ATTR {
        const Vec x = hn::Set(Tag(), Squared ? value * value : value);
        for (int r = 0; r < registers; ++r)
          hn::StoreU(hn::MulAdd(x, held[r], hn::LoadU(Tag(), entries + r * lanes)), Tag(),
                     entries + r * lanes);
      });
    }
  }

 private:
  using Tag = hn::CappedTag<F, Width>;
  using Vec = hn::Vec<Tag>;
  static constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Tag()));
  static constexpr int registers = Width / lanes;

  // Calls `visit` with each value of a row, and its column's entries of the vectors.
  template <class Visit>
  HWY_INLINE void each_value(Index position, Visit visit) const {
    // The entries are seldom in the nearer caches, and the processor looks too little ahead.
    constexpr Index ahead = 24;
    constexpr Index line = 64 / sizeof(F);
    const std::span<const T> stored = a_.stored<T>(a_.rows[position]);
    const T* const values = stored.data();
    const Index end = std::ssize(stored);
    const std::int32_t* const columns = a_.columns_of(a_.rows[position]).widened(end, columns_);
    const double* const fill = a_.fill;
    F* const table = arrays_.by_column;
    const auto take = [&](int parity, Index k) HWY_ATTR {
      const Index j = columns[k];
      visit(parity, static_cast<F>(Filled && std::isnan(values[k]) ? fill[j] : values[k]),
            table + j * Width);
    };
    Index k = 0;
    for (; k + ahead + 1 < end; k += 2) {
      for (int parity = 0; parity < 2; ++parity) {
        for (Index v = 0; v < Width; v += line)
          __builtin_prefetch(table + Index{columns[k + ahead + parity]} * Width + v);
        take(parity, k + parity);
      }
    }
    for (; k + 1 < end; k += 2) {
      take(0, k);
      take(1, k + 1);
    }
    if (k < end) take(0, k);
  }

  const Rows& a_;
  BlockArrays<F> arrays_;
  mutable std::vector<std::int32_t> columns_;
};

template <class F, class T, bool Filled, int Width = most_row_bytes / sizeof(F)>
void run(BlockProduct product, const Rows& a, const BlockArrays<F>& arrays) {
  if constexpr (Width * sizeof(F) > least_row_bytes) {
    if (arrays.vectors < Width) return run<F, T, Filled, Width / 2>(product, a, arrays);
  }
  const Sweep<F, T, Width, Filled> sweep(a, arrays);
  if (product == BlockProduct::multiply) return sweep.multiply();
  if constexpr (std::is_same_v<F, double>) {
    if (product == BlockProduct::add_squares) return sweep.template add_transposed<true>();
  }
  sweep.template add_transposed<false>();
}

template <class F, class T>
void run_stored(BlockProduct product, const Rows& a, const BlockArrays<F>& arrays) {
  (a.fill != nullptr ? run<F, T, true> : run<F, T, false>)(product, a, arrays);
}

void block_product_here(BlockProduct product, const Rows& a, BlockOperands operands) {
  if (const auto* single = std::get_if<BlockArrays<float>>(&operands))
    return run_stored<float, float>(product, a, *single);
  (std::holds_alternative<const float*>(a.values)
       ? run_stored<double, float>
       : run_stored<double, double>)(product, a, std::get<BlockArrays<double>>(operands));
}

}  // namespace
}  // namespace cosift::kernels::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels::sparse {

HWY_EXPORT(block_product_here);

void block_product(BlockProduct product, const Rows& a, BlockOperands operands) {
  HWY_DYNAMIC_DISPATCH(block_product_here)(product, a, operands);
}

}  // namespace cosift::kernels::sparse
#endif
