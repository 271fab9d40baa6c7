#include "engine/matrix/integer/integer_kernels.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/integer/integer_kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::integer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A lane holds two 16-bit numbers, or one sum.
using Wide = hn::CappedTag<std::int32_t, row_multiple / 2>;
using Narrow = hn::CappedTag<std::int32_t, table_multiple>;
constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Wide()));
constexpr Index narrow_lanes = static_cast<Index>(hn::MaxLanes(Narrow()));

// sum + low(a)·low(b) + high(a)·high(b).
template <class D>
HWY_INLINE auto add_pairs(D d, hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> sum) {
#if HWY_TARGET == HWY_SCALAR
  (void)d;
  const auto low = [](auto v) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(v)); };
  return sum + low(a) * low(b) + hn::ShiftRight<16>(a) * hn::ShiftRight<16>(b);
#else
  const hn::Repartition<std::int16_t, D> halves;
  auto odd = hn::Zero(d);
  const auto even = hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, a), hn::BitCast(halves, b),
                                                  hn::Zero(d), odd);
  sum = hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // GCC would do all of a loop's products before its sums, and run out of registers.
  asm volatile("" : "+x"(sum.raw));
#endif
  return sum;
#endif
}

HWY_INLINE auto load_pairs(const std::int16_t* from) {
  return hn::LoadU(Wide(), reinterpret_cast<const std::int32_t*>(from));
}

HWY_INLINE auto repeat_pair(const std::int16_t* from) {
  std::int32_t pair = 0;
  hwy::CopyBytes<sizeof(pair)>(from, &pair);
  return hn::Set(Wide(), pair);
}

hwy::AlignedFreeUniquePtr<std::int32_t[]> zeros(Index count) {
  auto sums = hwy::AllocateAligned<std::int32_t>(count);
  if (!sums) throw std::bad_alloc();
  std::fill_n(sums.get(), count, 0);
  return sums;
}

// Fetches some later columns, a few lines at each turn of a loop. Memory serves one column after
// another faster than it serves several at once.
class ReadAhead {
 public:
  ReadAhead(const DenseTile& a, Index first)
      : next_(a.columns + std::min(first, a.width - 1)),
        last_(a.columns + a.width - 1),
        height_(a.height) {}

  template <Index Values>
  HWY_INLINE void go_on() {
    constexpr Index line = 32;
    for (Index i = 0; i < Values; i += line) __builtin_prefetch(*next_ + row_ + i);
    row_ += Values;
    if (row_ < height_) return;
    row_ = 0;
    next_ += next_ < last_ ? 1 : 0;
  }

 private:
  const std::int16_t* const* next_;
  const std::int16_t* const* last_;
  Index height_;
  Index row_ = 0;
};

// Eight columns stay in registers, paired anew by row, while the vectors go by.
void dense_product(const DenseTile& a, Index vectors, Vectors<const std::int16_t> v,
                   Vectors<double> out) {
  constexpr int pairs = column_multiple / 2;
  const Wide d;
  const auto low_half = hn::Set(d, 0xffff);
  const Index height = a.height;
  const auto sums = zeros(height * vectors);
  for (Index j = 0; j < a.width; j += column_multiple) {
    const std::int16_t* const* const columns = a.columns + j;
    ReadAhead ahead(a, j + column_multiple);
    std::int32_t* to = sums.get();
    for (Index i = 0; i < height; i += 2 * lanes) {
      hn::Vec<Wide> even[pairs];
      hn::Vec<Wide> odd[pairs];
      ahead.go_on<column_multiple * 2 * lanes>();
      for (int p = 0; p < pairs; ++p) {
        const auto left = load_pairs(columns[2 * p] + i);
        const auto right = load_pairs(columns[2 * p + 1] + i);
        even[p] = hn::OrAnd(hn::ShiftLeft<16>(right), left, low_half);
        odd[p] = hn::Or(hn::And(hn::ShiftRight<16>(left), low_half), hn::AndNot(low_half, right));
      }
      const std::int16_t* entries = v.first + j;
      for (Index k = 0; k < vectors; ++k, to += 2 * lanes, entries += v.stride) {
        auto of_even = hn::Load(d, to);
        auto of_odd = hn::Load(d, to + lanes);
        for (int p = 0; p < pairs; ++p) {
          const auto factors = repeat_pair(entries + 2 * p);
          of_even = add_pairs(d, even[p], factors, of_even);
          of_odd = add_pairs(d, odd[p], factors, of_odd);
        }
        hn::Store(of_even, d, to);
        hn::Store(of_odd, d, to + lanes);
      }
    }
  }
  for (Index k = 0; k < vectors; ++k) {
    for (Index i = 0; i < height; i += 2 * lanes) {
      const std::int32_t* const from = sums.get() + i * vectors + 2 * lanes * k;
      double* const to = out.first + k * out.stride + i;
      for (Index r = 0; r < lanes; ++r) {
        to[2 * r] += from[r];
        to[2 * r + 1] += from[lanes + r];
      }
    }
  }
}

// Three columns against three vectors is what 16 registers can hold.
constexpr int held = 3;

template <int K, bool ReadsAhead>
void add_dots(const DenseTile& a, Index first, Range rows, Vectors<const std::int16_t> r,
              Vectors<double> out) {
  const Wide d;
  hn::Vec<Wide> sums[held][K];
  const std::int16_t* columns[held];
  ReadAhead ahead(a, first + 2 * held);
  for (int c = 0; c < held; ++c) {
    columns[c] = a.columns[std::min(first + c, a.width - 1)];
    std::fill_n(sums[c], K, hn::Zero(d));
  }
  for (Index i = rows.begin; i < rows.end; i += 2 * lanes) {
    if constexpr (ReadsAhead) ahead.go_on<held * 2 * lanes>();
    hn::Vec<Wide> entries[K];
    for (int k = 0; k < K; ++k) entries[k] = load_pairs(r.first + k * r.stride + i);
    for (int c = 0; c < held; ++c) {
      const auto values = load_pairs(columns[c] + i);
      for (int k = 0; k < K; ++k) sums[c][k] = add_pairs(d, values, entries[k], sums[c][k]);
    }
  }
  HWY_UNROLL(3)
  for (int c = 0; c < held; ++c) {
    HWY_UNROLL(3)
    for (int k = 0; k < K; ++k) {
      std::int32_t parts[lanes];
      hn::StoreU(sums[c][k], d, parts);
      std::int64_t total = 0;
      for (const std::int32_t part : parts) total += part;
      if (first + c < a.width) out.first[k * out.stride + first + c] += real(total);
    }
  }
}

void dense_transposed(const DenseTile& a, Index vectors, Vectors<const std::int16_t> r,
                      Vectors<double> out) {
  for (Index i = 0; i < a.height; i += most_products * lanes) {
    const Range rows{i, std::min(i + most_products * lanes, a.height)};
    for (Index j = 0; j < a.width; j += held) {
      for (Index k = 0; k < vectors; k += held) {
        constexpr std::array first{add_dots<1, true>, add_dots<2, true>, add_dots<3, true>};
        constexpr std::array later{add_dots<1, false>, add_dots<2, false>, add_dots<3, false>};
        (k == 0 ? first : later)[std::min<Index>(held, vectors - k) - 1](
            a, j, rows, {r.first + k * r.stride, r.stride},
            {out.first + k * out.stride, out.stride});
      }
    }
  }
}

// The k-th register of entries of two rows of a table, as the halves of its lanes.
HWY_INLINE auto pair_rows(const std::int16_t* low, const std::int16_t* high, Index k) {
  const Index place = place_in_row(k * narrow_lanes);
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Narrow(), high[place] * 0x10000 + (low[place] & 0xffff));
#else
  const hn::Repartition<std::int16_t, Narrow> halves;
  const auto a = hn::LoadU(halves, low + place / 8 * 8);
  const auto b = hn::LoadU(halves, high + place / 8 * 8);
  return hn::BitCast(Narrow(), place % 8 == 0 ? hn::InterleaveLower(halves, a, b)
                                              : hn::InterleaveUpper(halves, a, b));
#endif
}

template <Index Width>
void scatter(const SparseTile& a, const std::int16_t* v, double* out) {
  constexpr Index registers = Width / narrow_lanes;
  const Narrow d;
  const auto sums = zeros(a.height * Width);
  constexpr std::array<std::int16_t, widest_table> nothing{};
  std::int32_t* const first_sum = sums.get();
  for (const Index column : a.columns) {
    hn::Vec<Narrow> factors[registers];
    // The row in an entry's high half meets a zero, so the entry is multiplied as it is.
    for (Index k = 0; k < registers; ++k) factors[k] = pair_rows(v, nothing.data(), k);
    v += row_length(Width);
    const SparseEntry* const end = a.entries + a.starts[column + 1];
    for (const SparseEntry* entry = a.entries + a.starts[column]; entry < end; ++entry) {
      std::int32_t* to = first_sum + (*entry >> 16) * Width;
      const auto value = hn::Set(d, static_cast<std::int32_t>(*entry));
      for (Index k = 0; k < registers; ++k, to += narrow_lanes)
        hn::Store(add_pairs(d, value, factors[k], hn::Load(d, to)), d, to);
    }
  }
  for (Index i = 0; i < a.height * Width; ++i) out[i] += first_sum[i];
}

template <Index Width>
void gather(const SparseTile& a, const std::int16_t* r, double* out) {
  constexpr Index registers = Width / narrow_lanes;
  const Narrow d;
  for (const Index column : a.columns) {
    const SparseEntry* const end = a.entries + a.starts[column + 1];
    for (const SparseEntry* entry = a.entries + a.starts[column]; entry < end;) {
      hn::Vec<Narrow> sums[registers];
      std::fill_n(sums, registers, hn::Zero(d));
      const auto add = [&](SparseEntry low, SparseEntry high) HWY_ATTR {
        const auto values = hn::Set(d, static_cast<std::int32_t>((low & 0xffff) | high << 16));
        for (Index k = 0; k < registers; ++k) {
          const auto entries = pair_rows(r + Index{low >> 16} * row_length(Width),
                                         r + Index{high >> 16} * row_length(Width), k);
          sums[k] = add_pairs(d, values, entries, sums[k]);
        }
      };
      const SparseEntry* const last = entry + std::min(most_products, end - entry);
      for (; entry + 2 < last; entry += 2) add(entry[0], entry[1]);
      add(entry[0], entry + 1 < last ? entry[1] : 0);
      entry = last;
      std::int32_t totals[Width];
      for (Index k = 0; k < registers; ++k) hn::StoreU(sums[k], d, totals + k * narrow_lanes);
      for (Index k = 0; k < Width; ++k) out[k] += totals[k];
    }
    out += Width;
  }
}

void sparse_product(const SparseTile& a, Index width, const std::int16_t* v, double* out) {
  constexpr std::array by_width{scatter<8>, scatter<16>, scatter<24>, scatter<32>};
  by_width[width / table_multiple - 1](a, v, out);
}

void sparse_transposed(const SparseTile& a, Index width, const std::int16_t* r, double* out) {
  constexpr std::array by_width{gather<8>, gather<16>, gather<24>, gather<32>};
  by_width[width / table_multiple - 1](a, r, out);
}

}  // namespace
}  // namespace cosift::kernels::integer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels::integer {

HWY_EXPORT(dense_product);
HWY_EXPORT(dense_transposed);
HWY_EXPORT(sparse_product);
HWY_EXPORT(sparse_transposed);

void add_product(const DenseTile& a, Index vectors, Vectors<const std::int16_t> v,
                 Vectors<double> out) {
  HWY_DYNAMIC_DISPATCH(dense_product)(a, vectors, v, out);
}

void add_transposed(const DenseTile& a, Index vectors, Vectors<const std::int16_t> r,
                    Vectors<double> out) {
  HWY_DYNAMIC_DISPATCH(dense_transposed)(a, vectors, r, out);
}

void add_product(const SparseTile& a, Index width, const std::int16_t* v, double* out) {
  HWY_DYNAMIC_DISPATCH(sparse_product)(a, width, v, out);
}

void add_transposed(const SparseTile& a, Index width, const std::int16_t* r, double* out) {
  HWY_DYNAMIC_DISPATCH(sparse_transposed)(a, width, r, out);
}

}  // namespace cosift::kernels::integer
#endif
