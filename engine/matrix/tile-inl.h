// How the dense kernels walk over rows. Highway includes it once for each instruction set.
#if defined(COSIFT_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef COSIFT_TILE_INL_H
#undef COSIFT_TILE_INL_H
#else
#define COSIFT_TILE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "engine/matrix/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<double>;
using Single = hn::CappedTag<double, 1>;
constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Wide()));

// Rows handled together, so that each coefficient is loaded once for all of them.
constexpr int tile_rows = 4;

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

// A row from each of some parts of the matrix. From tile to tile that makes unbroken streams, which
// memory serves fastest. Past the end a tile repeats the last row, and callers give that no weight.
template <class T, bool Shifted, int Height>
struct Tile {
  using Value = T;
  static constexpr int height = Height;

  std::array<const T*, Height> rows;
  std::array<Index, Height> positions;
  const double* shift;
  Index count = 0;

  static Index count_in(const Rows& a) { return (std::ssize(a.rows) + Height - 1) / Height; }

  Tile(const Rows& a, Index number) : shift(a.shift) {
    const Index last = std::ssize(a.rows) - 1;
    for (int r = 0; r < Height; ++r) {
      positions[r] = number + r * count_in(a);
      rows[r] = a.stored<T>(a.rows[std::min(positions[r], last)]).data();
      if (number < count_in(a) && positions[r] <= last) ++count;
    }
  }

  template <class D>
  HWY_INLINE auto at(D d, int row, Index column) const {
    if constexpr (Shifted) return hn::Sub(load(d, rows[row] + column), load(d, shift + column));
    return load(d, rows[row] + column);
  }

  static constexpr Index line = 64 / sizeof(T);

  // Fetches what lies beyond some columns. Processors with AVX-512 gain from a first stage, far
  // ahead and into the second-level cache. On others that only hinders their own prefetcher.
  HWY_INLINE void prefetch(Index first, Index width) const {
    constexpr bool in_two_stages = lanes >= 8;
    constexpr int second_level = 2;
    if (width < line && first % line != 0) return;
    for (Index j = first; j < first + width; j += line) {
      for (const T* row : rows) {
        if constexpr (in_two_stages) __builtin_prefetch(row + j + 64 * line, 0, second_level);
        __builtin_prefetch(row + j + (in_two_stages ? 8 : 6) * line);
      }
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

// The tiles of a matrix. If it has gaps they point to filled copies of their rows, which last until
// the next tile but one is asked for.
template <class TileType>
class Tiles {
 public:
  explicit Tiles(const Rows& a) : a_(a) {
    if (a.fill != nullptr) fill_.assign(a.fill, a.fill + a.columns);
  }

  Index count() const { return TileType::count_in(a_); }

  HWY_INLINE TileType at(Index number) {
    TileType tile(a_, number);
    if (!fill_.empty()) fill_gaps(tile, number % 2);
    return tile;
  }

 private:
  using T = typename TileType::Value;

  HWY_NOINLINE void fill_gaps(TileType& tile, Index side) {
    const Index columns = a_.columns;
    const Index height = std::ssize(tile.rows);
    copies_.resize(2 * height * columns);
    T* const copies = copies_.data() + side * height * columns;
    // The rows go on together, since memory serves several streams faster than one.
    constexpr Index stretch = 4 * TileType::line;
    for (Index first = 0; first < columns; first += stretch) {
      const Index count = std::min(stretch, columns - first);
      tile.prefetch(first, count);
      for (Index r = 0; r < height; ++r)
        fill_stretch(tile.rows[r] + first, fill_.data() + first, count,
                     copies + r * columns + first);
    }
    for (Index r = 0; r < height; ++r) tile.rows[r] = copies + r * columns;
  }

  static HWY_INLINE void fill_stretch(const T* values, const T* fill, Index count,
                                      T* HWY_RESTRICT out) {
    for (Index j = 0; j < count; ++j) {
      const T stand_in = fill[j];
      out[j] = std::isnan(values[j]) ? stand_in : values[j];
    }
  }

  const Rows& a_;
  std::vector<T> fill_;
  std::vector<T> copies_;
};

// Runs a kernel's loop over whole vectors, then over the columns that are left.
template <class Sweep, class... Args>
HWY_INLINE void over_columns(Index columns, Args&&... args) {
  const Index whole = columns - columns % lanes;
  Sweep::run(Wide(), Range{0, whole}, args...);
  if (whole < columns) Sweep::run(Single(), Range{whole, columns}, args...);
}

template <template <class> class Kernel, class... Args>
void for_storage(const Rows& a, const Args&... args) {
  if (a.rows.empty()) return;
  const bool single = std::holds_alternative<const float*>(a.values);
  if (a.shift != nullptr) {
    single ? Kernel<Tile<float, true, tile_rows>>::run(a, args...)
           : Kernel<Tile<double, true, tile_rows>>::run(a, args...);
  } else {
    single ? Kernel<Tile<float, false, tile_rows>>::run(a, args...)
           : Kernel<Tile<double, false, tile_rows>>::run(a, args...);
  }
}

}  // namespace cosift::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
