#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

#include "engine/matrix/block_products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/dense_blocks.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::dense::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Four registers of values against three vectors make twelve sums, which is what AVX2 can hold.
constexpr int values_held = 4;
constexpr Index most_in_group = 3;

template <class D, class T>
HWY_INLINE auto load(D d, const T* from) {
  if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>(), from));
  }
}

// GCC would load a value again for each of two uses, and the loads would then set the pace.
template <class V>
HWY_INLINE V in_register(V v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+x"(v.raw));
#endif
  return v;
}

// Fetches memory a little at each turn of an inner loop, so that the next block arrives meanwhile.
struct ReadAhead {
  const char* place;
  Index pace;

  HWY_INLINE void go_on() {
    __builtin_prefetch(place, 0, 2);
    place += pace;
  }
};

template <class F, class T>
class Sweep {
 public:
  Sweep(const Rows& a, const BlockArrays<F>& arrays)
      : arrays_(arrays),
        count_(std::ssize(a.rows)),
        columns_(a.columns),
        stride_(vector_stride(a.columns)),
        groups_((arrays.vectors + most_in_group - 1) / most_in_group),
        has_neighbours_(a.rows.back() - a.rows.front() < 2 * count_) {
    for (Index i = 0; i < block_height; ++i)
      rows_[i] = a.stored<T>(a.rows[std::min(i, count_ - 1)]).data();
  }

  void multiply() const {
    // A few rows of so many columns stay in the first-level cache for all vectors.
    constexpr Index panel = 512;
    const Index whole = columns_ - columns_ % lanes;
    std::vector<F> partial(arrays_.vectors * block_height * lanes);
    ReadAhead ahead = read_ahead(0);
    for (Index first = 0; first < whole; first += panel) {
      for (Index row = 0; row < count_; row += values_held) {
        by_groups([&]<int K>(Index vector) HWY_ATTR {
          add_dots<K>({first, std::min(first + panel, whole)}, row, vector, partial.data(), ahead);
        });
      }
    }
    const Single one;
    for (Index v = 0; v < arrays_.vectors; ++v) {
      for (Index i = 0; i < count_; ++i) {
        auto sum =
            hn::Set(one, hn::GetLane(hn::SumOfLanes(
                             Wide(), load(Wide(), &partial[(v * block_height + i) * lanes]))));
        for (Index j = whole; j < columns_; ++j)
          sum = hn::MulAdd(load(one, rows_[i] + j), load(one, arrays_.by_column + v * stride_ + j),
                           sum);
        arrays_.by_row[v * arrays_.row_stride + i] = hn::GetLane(sum);
      }
    }
  }

  template <bool Squared>
  void add_transposed() const {
    ReadAhead ahead = read_ahead(1);
    Index j = add_strips<Squared, values_held>(Wide(), 0, ahead);
    ahead.pace = 0;
    j = add_strips<Squared, 1>(Wide(), j, ahead);
    add_strips<Squared, 1>(Single(), j, ahead);
  }

 private:
  using Wide = hn::CappedTag<F, 16>;
  using Single = hn::CappedTag<F, 1>;
  static constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Wide()));

  // Each of the two products fetches half of the rows that follow.
  ReadAhead read_ahead(Index half) const {
    const T* const from = rows_.back() + (1 + half * block_height / 2) * columns_;
    constexpr Index bytes_a_turn = values_held * lanes * sizeof(T);
    return {reinterpret_cast<const char*>(from),
            has_neighbours_ ? (bytes_a_turn + 2 * groups_ - 1) / (2 * groups_) : 0};
  }

  // The groups are of nearly equal size, since one of a single vector waits for its loads.
  template <class Work>
  HWY_INLINE void by_groups(Work work) const {
    const Index short_by = groups_ * most_in_group - arrays_.vectors;
    Index vector = 0;
    if (arrays_.vectors == 1) return work.template operator()<1>(vector);
    for (; vector < arrays_.vectors - 2 * short_by; vector += 3)
      work.template operator()<3>(vector);
    for (; vector < arrays_.vectors; vector += 2) work.template operator()<2>(vector);
  }

  template <int K>
  HWY_INLINE void add_dots(Range columns, Index row, Index vector, F* partial,
                           ReadAhead& read) const {
    const Wide d;
    ReadAhead ahead = read;
    const auto kept = [&](int k, int r) {
      return partial + ((vector + k) * block_height + row + r) * lanes;
    };
    hn::Vec<Wide> sums[K][values_held];
    const T* rows[values_held];
    const F* vectors[K];
    for (int r = 0; r < values_held; ++r) rows[r] = rows_[row + r];
    for (int k = 0; k < K; ++k) {
      vectors[k] = arrays_.by_column + (vector + k) * stride_;
      for (int r = 0; r < values_held; ++r) sums[k][r] = hn::LoadU(d, kept(k, r));
    }
    for (Index j = columns.begin; j < columns.end; j += lanes) {
      ahead.go_on();
      hn::Vec<Wide> factors[K];
      for (int k = 0; k < K; ++k) factors[k] = hn::LoadU(d, vectors[k] + j);
      for (int r = 0; r < values_held; ++r) {
        const auto x = in_register(load(d, rows[r] + j));
        for (int k = 0; k < K; ++k) sums[k][r] = hn::MulAdd(x, factors[k], sums[k][r]);
      }
    }
    for (int k = 0; k < K; ++k) {
      for (int r = 0; r < values_held; ++r) hn::StoreU(sums[k][r], d, kept(k, r));
    }
    read = ahead;
  }

  // Takes as many strips of columns as fit from `first` on, and returns where they end.
  template <bool Squared, int Registers, class D>
  HWY_INLINE Index add_strips(D d, Index first, ReadAhead& read) const {
    constexpr Index width = hn::MaxLanes(d);
    for (; first + Registers * width <= columns_; first += Registers * width) {
      by_groups([&]<int K>(Index vector) HWY_ATTR {
        ReadAhead ahead = read;
        hn::Vec<D> sums[K][Registers];
        F* to[K];
        const F* weights[K];
        for (int k = 0; k < K; ++k) {
          to[k] = arrays_.by_column + (vector + k) * stride_ + first;
          weights[k] = arrays_.by_row + (vector + k) * arrays_.row_stride;
          for (int r = 0; r < Registers; ++r) sums[k][r] = hn::LoadU(d, to[k] + r * width);
        }
        for (Index i = 0; i < count_; ++i) {
          ahead.go_on();
          const T* const row = rows_[i] + first;
          hn::Vec<D> factors[K];
          for (int k = 0; k < K; ++k) factors[k] = hn::Set(d, weights[k][i]);
          for (int r = 0; r < Registers; ++r) {
            auto x = in_register(load(d, row + r * width));
            if constexpr (Squared) x = hn::Mul(x, x);
            for (int k = 0; k < K; ++k) sums[k][r] = hn::MulAdd(x, factors[k], sums[k][r]);
          }
        }
        for (int k = 0; k < K; ++k) {
          for (int r = 0; r < Registers; ++r) hn::StoreU(sums[k][r], d, to[k] + r * width);
        }
        read = ahead;
      });
    }
    return first;
  }

  BlockArrays<F> arrays_;
  std::array<const T*, block_height> rows_;  // Past the last, that one again.
  Index count_;
  Index columns_;
  Index stride_;
  Index groups_;
  bool has_neighbours_;  // Whether the rows that follow are likely to be the next block's.
};

template <class F, class T>
void run(BlockProduct product, const Rows& a, const BlockArrays<F>& arrays) {
  const Sweep<F, T> sweep(a, arrays);
  if (product == BlockProduct::multiply) return sweep.multiply();
  if constexpr (std::is_same_v<F, double>) {
    if (product == BlockProduct::add_squares) return sweep.template add_transposed<true>();
  }
  sweep.template add_transposed<false>();
}

void block_product_here(BlockProduct product, const Rows& a, BlockOperands operands) {
  if (const auto* single = std::get_if<BlockArrays<float>>(&operands))
    return run<float, float>(product, a, *single);
  (std::holds_alternative<const float*>(a.values)
       ? run<double, float>
       : run<double, double>)(product, a, std::get<BlockArrays<double>>(operands));
}

}  // namespace
}  // namespace cosift::kernels::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels::dense {

HWY_EXPORT(block_product_here);

void block_product(BlockProduct product, const Rows& a, BlockOperands operands) {
  HWY_DYNAMIC_DISPATCH(block_product_here)(product, a, operands);
}

}  // namespace cosift::kernels::dense
#endif
