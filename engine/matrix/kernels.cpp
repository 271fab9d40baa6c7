#include "engine/matrix/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/matrix/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/kernels.cpp"
#include <hwy/foreach_target.h>

#include "engine/matrix/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::HWY_NAMESPACE {
namespace {

// Vectors handled together: tile_rows × this many sums must fit in the registers.
constexpr int tile_vectors = lanes >= 8 ? 5 : 3;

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

template <int K, class TileType>
void multiply_tiles(const Rows& a, Tiles<TileType>& tiles, Range numbers, const double* v,
                    Index vectors, double* out) {
  const Index rows = std::ssize(a.rows);
  for (; vectors >= K; vectors -= K, v += K * a.columns, out += K * rows) {
    for (Index t = numbers.begin; t < numbers.end; ++t) {
      const TileType tile = tiles.at(t);
      TileValues<K> products{};
      over_columns<MultiplySweep<K>>(a.columns, tile, v, a.columns, products);
      for (int k = 0; k < K; ++k) {
        for (Index r = 0; r < tile.count; ++r) out[k * rows + tile.positions[r]] = products[k][r];
      }
    }
  }
  if constexpr (K > 1) multiply_tiles<K - 1>(a, tiles, numbers, v, vectors, out);
}

template <int K, class TileType>
void add_transposed_tiles(const Rows& a, Tiles<TileType>& tiles, Range numbers, const double* r,
                          Index vectors, double* out) {
  const Index rows = std::ssize(a.rows);
  for (; vectors >= K; vectors -= K, r += K * rows, out += K * a.columns) {
    for (Index t = numbers.begin; t < numbers.end; ++t) {
      const TileType tile = tiles.at(t);
      TileValues<K> weights;
      for (int k = 0; k < K; ++k) weights[k] = tile.weights(r + k * rows);
      over_columns<TransposedSweep<K>>(a.columns, tile, weights, out, a.columns);
    }
  }
  if constexpr (K > 1) add_transposed_tiles<K - 1>(a, tiles, numbers, r, vectors, out);
}

// All vectors are done with the tiles that are in cache before the next ones are read.
template <class TileType>
struct Multiply {
  static void run(const Rows& a, const double* v, Index vectors, double* out) {
    Tiles<TileType> tiles(a);
    const Index block = rows_in_cache(a) / tile_rows;
    for (Index t = 0; t < tiles.count(); t += block)
      multiply_tiles<tile_vectors>(a, tiles, {t, std::min(t + block, tiles.count())}, v, vectors,
                                   out);
  }
};

template <class TileType>
struct AddTransposed {
  static void run(const Rows& a, const double* r, Index vectors, double* out) {
    Tiles<TileType> tiles(a);
    const Index block = rows_in_cache(a) / tile_rows;
    for (Index t = 0; t < tiles.count(); t += block)
      add_transposed_tiles<tile_vectors>(a, tiles, {t, std::min(t + block, tiles.count())}, r,
                                         vectors, out);
  }
};

template <class TileType>
struct AddMoments {
  static void run(const Rows& a, const double* weights, double* sums, double* squares) {
    Tiles<TileType> tiles(a);
    for (Index t = 0; t < tiles.count(); ++t) {
      const TileType tile = tiles.at(t);
      over_columns<MomentsSweep>(a.columns, tile, tile.weights(weights), sums, squares);
    }
  }
};

void multiply_here(const Rows& a, const double* v, Index vectors, double* out) {
  for_storage<Multiply>(a, v, vectors, out);
}

void add_transposed_here(const Rows& a, const double* r, Index vectors, double* out) {
  for_storage<AddTransposed>(a, r, vectors, out);
}

void add_moments_here(const Rows& a, const double* weights, double* sums, double* squares) {
  for_storage<AddMoments>(a, weights, sums, squares);
}

// Plain loops: the compiler vectorises them for each instruction set.
template <class T, class Out>
void scale_rows(const T* values, const Rows& a, const Scaling& scaling, Out* HWY_RESTRICT out,
                Index stride) {
  const Index count = std::ssize(scaling.columns);
  const Index* const columns = scaling.columns.data();
  const bool adjacent = columns[count - 1] - columns[0] + 1 == count;
  for (Index i = 0; i < std::ssize(a.rows); ++i, out += stride) {
    const T* const row = a.stored<T>(a.rows[i]).data();
    // The processor would find each short stretch of a long row too late.
    if (adjacent && count < a.columns && i + 2 < std::ssize(a.rows)) {
      const T* const coming = values + a.rows[i + 2] * a.columns + columns[0];
      for (Index j = 0; j < count; j += 64 / sizeof(T)) __builtin_prefetch(coming + j);
    }
    const double factor = scaling.row_factors != nullptr ? scaling.row_factors[i] : 1;
    const auto write = [&](auto value) {
      for (Index j = 0; j < count; ++j)
        out[j] =
            static_cast<Out>((value(j) - scaling.centres[j]) * scaling.column_factors[j] * factor);
    };
    if (a.fill != nullptr) {
      write([&](Index j) {
        return std::isnan(row[columns[j]]) ? a.fill[columns[j]] : row[columns[j]];
      });
    } else if (adjacent) {
      write([first = row + columns[0]](Index j) { return first[j]; });
    } else {
      write([&](Index j) { return row[columns[j]]; });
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
HWY_EXPORT(copy_scaled_here);
HWY_EXPORT(instruction_set_here);

Index rows_in_cache(const Rows& a) {
  constexpr Index values_in_cache = Index{1} << 16;
  // With fewer rows, reading the vectors again for each block would cost more than the block.
  constexpr Index least_rows = 32;
  return least_rows *
         std::max<Index>(1, values_in_cache / least_rows / std::max<Index>(a.columns, 1));
}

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
