#include "engine/matrix/kernels.h"

#include <algorithm>
#include <array>

#include "engine/matrix/logistic.h"
#include "engine/matrix/sparse_kernels.h"

// The kernels keep vectors in arrays, which scalable vector types forbid. Arm uses NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>
// After highway.h, which it builds on.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<double>;
using Single = hn::CappedTag<double, 1>;
constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Wide()));

// Rows handled together, so that each coefficient is loaded once for all of them.
constexpr int tile_rows = 4;
// The fused pass is bound by the second-level cache, and taller tiles reload less from it.
constexpr int fused_rows = 8;
// Prefetching no nearer than this leaves the first level's miss buffers to the loads.
constexpr int second_level = 2;
// Vectors handled together: tile_rows × this many sums must fit in the registers.
constexpr int tile_vectors = lanes >= 8 ? 5 : 3;

template <class D>
HWY_INLINE auto load(D d, const double* from) {
  return hn::LoadU(d, from);
}

template <class D>
HWY_INLINE auto load(D d, const float* from) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), from));
}

template <class D>
HWY_INLINE double total(D d, hn::Vec<D> v) {
  return hn::GetLane(hn::SumOfLanes(d, v));
}

// A few rows from each of some parts of the matrix. From tile to tile that makes unbroken streams,
// which memory serves fastest. Past the end a tile repeats the last row, and callers give that no
// weight.
template <class T, bool Shifted, int Height>
struct Tile {
  static constexpr int adjacent = Height > tile_rows ? Height / 2 : 1;

  std::array<const T*, Height> rows;
  std::array<Index, Height> positions;
  const double* shift;
  Index lead;  // From a stream's first row to what is prefetched.
  Index count = 0;

  static Index count_in(const Rows& a) { return (std::ssize(a.rows) + Height - 1) / Height; }

  Tile(const Rows& a, Index number)
      : shift(a.shift), lead(adjacent > 1 ? adjacent * a.columns + 16 * line : 64 * line) {
    const T* values = std::get<const T*>(a.values);
    const Index last = std::ssize(a.rows) - 1;
    for (int r = 0; r < Height; ++r) {
      positions[r] = (number + r / adjacent * count_in(a)) * adjacent + r % adjacent;
      rows[r] = values + a.rows[std::min(positions[r], last)] * a.columns;
      if (number < count_in(a) && positions[r] <= last) ++count;
    }
  }

  template <class D>
  HWY_INLINE auto at(D d, int row, Index column) const {
    if constexpr (Shifted) return hn::Sub(load(d, rows[row] + column), load(d, shift + column));
    return load(d, rows[row] + column);
  }

  static constexpr Index line = 64 / sizeof(T);

  // Asks memory for what lies well beyond some columns.
  HWY_INLINE void prefetch(Index first, Index width) const {
    if (width < line && first % line != 0) return;
    for (Index j = first; j < first + width; j += line) {
      for (int r = 0; r < Height; ++r)
        __builtin_prefetch(rows[r - r % adjacent] + lead + adjacent * j + r % adjacent * line, 0,
                           second_level);
    }
  }

  // Calls `step` with the first column of each vector.
  template <class D, class Step>
  HWY_INLINE void sweep(D d, Range columns, Step step) const {
    constexpr Index width = hn::MaxLanes(d);
    constexpr Index stretch = std::max(line, width);
    Index j = columns.begin;
    for (; j + stretch <= columns.end; j += stretch) {
      prefetch(j, stretch);
      for (Index offset = 0; offset < stretch; offset += width) step(j + offset);
    }
    for (; j < columns.end; j += width) step(j);
  }

  // This tile's entries of a per-row array, and zero for the repeated rows.
  std::array<double, Height> weights(const double* per_row) const {
    std::array<double, Height> padded{};
    for (Index r = 0; r < count; ++r) padded[r] = per_row[positions[r]];
    return padded;
  }
};

// Runs a kernel's loop over whole vectors, then over the columns that are left.
template <class Sweep, class... Args>
HWY_INLINE void over_columns(Index columns, Args&&... args) {
  const Index whole = columns - columns % lanes;
  Sweep::run(Wide(), Range{0, whole}, args...);
  if (whole < columns) Sweep::run(Single(), Range{whole, columns}, args...);
}

template <int K>
using TileValues = std::array<std::array<double, tile_rows>, K>;

template <int K>
struct MultiplySweep {
  template <class D, class TileType>
  static HWY_INLINE void run(D d, Range columns, const TileType& tile, const double* v,
                             Index stride, TileValues<K>& out) {
    hn::Vec<D> sums[K][tile_rows];
    for (auto& row : sums) std::fill_n(row, tile_rows, hn::Zero(d));
    tile.sweep(d, columns, [&](Index j) HWY_ATTR {
      hn::Vec<D> x[tile_rows];
      for (int r = 0; r < tile_rows; ++r) x[r] = tile.at(d, r, j);
      for (int k = 0; k < K; ++k) {
        const auto factor = load(d, v + k * stride + j);
        for (int r = 0; r < tile_rows; ++r) sums[k][r] = hn::MulAdd(x[r], factor, sums[k][r]);
      }
    });
    for (int k = 0; k < K; ++k) {
      for (int r = 0; r < tile_rows; ++r) out[k][r] += total(d, sums[k][r]);
    }
  }
};

template <int K>
struct TransposedSweep {
  template <class D, class TileType>
  static HWY_INLINE void run(D d, Range columns, const TileType& tile, TileValues<K> weights,
                             double* HWY_RESTRICT out, Index stride) {
    tile.sweep(d, columns, [&](Index j) HWY_ATTR {
      hn::Vec<D> x[tile_rows];
      for (int r = 0; r < tile_rows; ++r) x[r] = tile.at(d, r, j);
      for (int k = 0; k < K; ++k) {
        auto sum = load(d, out + k * stride + j);
        for (int r = 0; r < tile_rows; ++r) sum = hn::MulAdd(x[r], hn::Set(d, weights[k][r]), sum);
        hn::StoreU(sum, d, out + k * stride + j);
      }
    });
  }
};

struct MomentsSweep {
  template <class D, class TileType>
  static HWY_INLINE void run(D d, Range columns, const TileType& tile,
                             std::array<double, tile_rows> weights, double* HWY_RESTRICT sums,
                             double* HWY_RESTRICT squares) {
    tile.sweep(d, columns, [&](Index j) HWY_ATTR {
      auto sum = load(d, sums + j);
      auto square = load(d, squares + j);
      for (int r = 0; r < tile_rows; ++r) {
        const auto x = tile.at(d, r, j);
        const auto weighted = hn::Mul(x, hn::Set(d, weights[r]));
        sum = hn::Add(sum, weighted);
        square = hn::MulAdd(weighted, x, square);
      }
      hn::StoreU(sum, d, sums + j);
      hn::StoreU(square, d, squares + j);
    });
  }
};

// Margins of the tile that is arriving from memory, in the same loop as the gradient of the one
// before it, which is still in cache: arithmetic and memory traffic then overlap all the time.
struct FusedSweep {
  template <class D, class TileType>
  static HWY_INLINE void run(D d, Range columns, const TileType& tile, const TileType& previous,
                             std::array<double, fused_rows> residuals, const double* coefficients,
                             double* HWY_RESTRICT gradient,
                             std::array<double, fused_rows>& margins) {
    hn::Vec<D> sums[fused_rows];
    std::fill_n(sums, fused_rows, hn::Zero(d));
    constexpr Index width = hn::MaxLanes(d);
    const auto step = [&]<int Vectors>(Index j) HWY_ATTR {
      hn::Vec<D> coefficient[Vectors];
      hn::Vec<D> slope[Vectors];
      for (int k = 0; k < Vectors; ++k) {
        coefficient[k] = load(d, coefficients + j + k * width);
        slope[k] = load(d, gradient + j + k * width);
      }
      HWY_UNROLL(16)
      for (int r = 0; r < fused_rows; ++r) {
        for (int k = 0; k < Vectors; ++k)
          sums[r] = hn::MulAdd(tile.at(d, r, j + k * width), coefficient[k], sums[r]);
        for (int k = 0; k < Vectors; ++k)
          slope[k] =
              hn::MulAdd(previous.at(d, r, j + k * width), hn::Set(d, residuals[r]), slope[k]);
      }
      for (int k = 0; k < Vectors; ++k) hn::StoreU(slope[k], d, gradient + j + k * width);
    };
    // Two vectors at a time use each cache line while it is at hand.
    Index j = columns.begin;
    for (; j + 2 * width <= columns.end; j += 2 * width) {
      tile.prefetch(j, 2 * width);
      step.template operator()<2>(j);
    }
    if (j < columns.end) step.template operator()<1>(j);
    for (int r = 0; r < fused_rows; ++r) margins[r] += total(d, sums[r]);
  }
};

template <class TileType, int K = tile_vectors>
struct Multiply {
  static void run(const Rows& a, const double* v, Index vectors, double* out) {
    const Index rows = std::ssize(a.rows);
    for (; vectors >= K; vectors -= K, v += K * a.columns, out += K * rows) {
      for (Index t = 0; t < TileType::count_in(a); ++t) {
        const TileType tile(a, t);
        TileValues<K> products{};
        over_columns<MultiplySweep<K>>(a.columns, tile, v, a.columns, products);
        for (int k = 0; k < K; ++k) {
          for (Index r = 0; r < tile.count; ++r) out[k * rows + tile.positions[r]] = products[k][r];
        }
      }
    }
    if constexpr (K > 1) Multiply<TileType, K - 1>::run(a, v, vectors, out);
  }
};

template <class TileType, int K = tile_vectors>
struct AddTransposed {
  static void run(const Rows& a, const double* r, Index vectors, double* out) {
    const Index rows = std::ssize(a.rows);
    for (; vectors >= K; vectors -= K, r += K * rows, out += K * a.columns) {
      for (Index t = 0; t < TileType::count_in(a); ++t) {
        const TileType tile(a, t);
        TileValues<K> weights;
        for (int k = 0; k < K; ++k) weights[k] = tile.weights(r + k * rows);
        over_columns<TransposedSweep<K>>(a.columns, tile, weights, out, a.columns);
      }
    }
    if constexpr (K > 1) AddTransposed<TileType, K - 1>::run(a, r, vectors, out);
  }
};

template <class TileType>
struct AddMoments {
  static void run(const Rows& a, const double* weights, double* sums, double* squares) {
    for (Index t = 0; t < TileType::count_in(a); ++t) {
      const TileType tile(a, t);
      over_columns<MomentsSweep>(a.columns, tile, tile.weights(weights), sums, squares);
    }
  }
};

using FusedValues = std::array<double, fused_rows>;

// logistic_terms for a whole tile. The next tile waits for these, so one at a time is too slow.
HWY_INLINE double tile_loss(const FusedValues& margins, const FusedValues& labels,
                            const FusedValues& weights, FusedValues& residuals) {
  const hn::CappedTag<double, fused_rows> d;
  const auto one = hn::Set(d, 1);
  auto loss = hn::Zero(d);
  for (std::size_t r = 0; r < fused_rows; r += hn::Lanes(d)) {
    const auto sign = hn::NegMulAdd(hn::Set(d, 2), load(d, &labels[r]), one);
    const auto weight = load(d, &weights[r]);
    const auto wrongness = hn::Mul(sign, load(d, &margins[r]));
    // Highway's Exp is wrong outside its range.
    const auto small = hn::Exp(d, hn::Max(hn::Neg(hn::Abs(wrongness)), hn::Set(d, -760)));
    const auto is_right = hn::Lt(wrongness, hn::Zero(d));
    loss = hn::MulAdd(weight, hn::Add(hn::IfThenZeroElse(is_right, wrongness), hn::Log1p(d, small)),
                      loss);
    hn::StoreU(hn::Div(hn::Mul(hn::Mul(weight, sign), hn::IfThenElse(is_right, small, one)),
                       hn::Add(one, small)),
               d, &residuals[r]);
  }
  return total(d, loss);
}

template <class TileType>
struct Fused {
  static void run(const Rows& a, const LogisticPass& pass, double* loss) {
    TileType previous(a, 0);
    FusedValues residuals{};
    // One turn more than there are tiles, for the gradient of the last.
    for (Index t = 0; t <= TileType::count_in(a); ++t) {
      const TileType tile(a, t);
      FusedValues margins = tile.weights(pass.margins);
      FusedValues weights{};
      for (Index r = 0; r < tile.count; ++r)
        weights[r] = pass.weights != nullptr ? pass.weights[tile.positions[r]] : 1;
      const FusedValues labels = tile.weights(pass.labels);
      over_columns<FusedSweep>(a.columns, tile, previous, residuals, pass.coefficients,
                               pass.gradient, margins);
      *loss += tile_loss(margins, labels, weights, residuals);
      for (Index r = 0; r < tile.count; ++r) {
        pass.margins[tile.positions[r]] = margins[r];
        pass.residuals[tile.positions[r]] = residuals[r];
      }
      previous = tile;
    }
  }
};

template <template <class> class Kernel, int Height = tile_rows, class... Args>
void for_storage(const Rows& a, const Args&... args) {
  if (a.rows.empty()) return;
  const bool single = std::holds_alternative<const float*>(a.values);
  if (a.shift != nullptr) {
    single ? Kernel<Tile<float, true, Height>>::run(a, args...)
           : Kernel<Tile<double, true, Height>>::run(a, args...);
  } else {
    single ? Kernel<Tile<float, false, Height>>::run(a, args...)
           : Kernel<Tile<double, false, Height>>::run(a, args...);
  }
}

template <class TileType>
using MultiplyAll = Multiply<TileType>;
template <class TileType>
using AddTransposedAll = AddTransposed<TileType>;

void multiply_here(const Rows& a, const double* v, Index vectors, double* out) {
  for_storage<MultiplyAll>(a, v, vectors, out);
}

void add_transposed_here(const Rows& a, const double* r, Index vectors, double* out) {
  for_storage<AddTransposedAll>(a, r, vectors, out);
}

void add_moments_here(const Rows& a, const double* weights, double* sums, double* squares) {
  for_storage<AddMoments>(a, weights, sums, squares);
}

double logistic_pass_here(const Rows& a, const LogisticPass& pass) {
  double loss = 0;
  for_storage<Fused, fused_rows>(a, pass, &loss);
  return loss;
}

// Plain loops: the compiler vectorises them for each instruction set.
template <class T, class Out>
void scale_rows(const T* values, const Rows& a, const Scaling& scaling, Out* HWY_RESTRICT out,
                Index stride) {
  const Index count = std::ssize(scaling.columns);
  const Index* const columns = scaling.columns.data();
  const bool adjacent = columns[count - 1] - columns[0] + 1 == count;
  for (Index i = 0; i < std::ssize(a.rows); ++i, out += stride) {
    const T* const row = values + a.rows[i] * a.columns;
    const double factor = scaling.row_factors != nullptr ? scaling.row_factors[i] : 1;
    const auto fill = [&](auto value) {
      for (Index j = 0; j < count; ++j)
        out[j] =
            static_cast<Out>((value(j) - scaling.centres[j]) * scaling.column_factors[j] * factor);
    };
    if (adjacent) {
      fill([first = row + columns[0]](Index j) { return first[j]; });
    } else {
      fill([&](Index j) { return row[columns[j]]; });
    }
  }
}

void copy_scaled_here(const Rows& a, const Scaling& scaling, Block out, Index stride) {
  std::visit([&](auto* values, auto* block) { scale_rows(values, a, scaling, block, stride); },
             a.values, out);
}

const char* instruction_set_here() {
  return hwy::TargetName(HWY_TARGET);
}

}  // namespace
}  // namespace cosift::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels {

HWY_EXPORT(multiply_here);
HWY_EXPORT(add_transposed_here);
HWY_EXPORT(add_moments_here);
HWY_EXPORT(logistic_pass_here);
HWY_EXPORT(copy_scaled_here);
HWY_EXPORT(instruction_set_here);

void multiply(const Rows& a, const double* v, Index vectors, double* out) {
  (a.offsets != nullptr ? sparse::multiply : HWY_DYNAMIC_DISPATCH(multiply_here))(a, v, vectors,
                                                                                  out);
}

void add_transposed(const Rows& a, const double* r, Index vectors, double* out) {
  (a.offsets != nullptr ? sparse::add_transposed : HWY_DYNAMIC_DISPATCH(add_transposed_here))(
      a, r, vectors, out);
}

void add_moments(const Rows& a, const double* weights, double* sums, double* squares) {
  (a.offsets != nullptr ? sparse::add_moments : HWY_DYNAMIC_DISPATCH(add_moments_here))(
      a, weights, sums, squares);
}

double logistic_pass(const Rows& a, const LogisticPass& pass) {
  return (a.offsets != nullptr ? sparse::logistic_pass : HWY_DYNAMIC_DISPATCH(logistic_pass_here))(
      a, pass);
}

void copy_scaled(const Rows& a, const Scaling& scaling, Block out, Index stride) {
  if (scaling.columns.empty()) return;
  (a.offsets != nullptr ? sparse::copy_scaled : HWY_DYNAMIC_DISPATCH(copy_scaled_here))(
      a, scaling, out, stride);
}

std::string instruction_set() {
  return HWY_DYNAMIC_DISPATCH(instruction_set_here)();
}

}  // namespace cosift::kernels
#endif
