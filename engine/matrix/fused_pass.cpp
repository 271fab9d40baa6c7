// The kernels that give a loss and its gradient from one reading of the rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/kernels.h"
#include "engine/matrix/row_rule.h"
#include "engine/matrix/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/fused_pass.cpp"
#include <hwy/foreach_target.h>

#include "engine/matrix/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::HWY_NAMESPACE {
namespace {

// The pass is bound by the second-level cache, and taller tiles reload less from it.
constexpr int fused_rows = batch_rows;
// Tiles whose gradient a step sums in single precision before adding it in double.
constexpr Index tiles_between_flushes = 64;

// Has the rule set a tile's `residuals`, stores them and the margins, and returns its loss.
template <class TileType>
HWY_INLINE double finish_tile(const TileType& tile, Index rows, const FusedPass& pass,
                              std::span<const Lanes> margins, std::span<Lanes> residuals) {
  if (tile.count == 0) return 0;
  const auto& positions = tile.positions;
  const double loss =
      pass.rule({positions[0], positions[1] - positions[0], tile.count, margins, residuals});
  for (Index k = 0; k < std::ssize(margins); ++k) {
    for (Index r = 0; r < tile.count; ++r) {
      pass.margins[k * rows + positions[r]] = margins[k][r];
      pass.residuals[k * rows + positions[r]] = residuals[k][r];
    }
  }
  return loss;
}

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

// For one vector.
template <class TileType>
struct Fused {
  static void run(const Rows& a, const FusedPass& pass, double* loss) {
    Tiles<TileType> tiles(a);
    TileType previous = tiles.at(0);
    Lanes residuals{};
    // One turn more than there are tiles, for the gradient of the last.
    for (Index t = 0; t <= tiles.count(); ++t) {
      const TileType tile = tiles.at(t);
      Lanes margins = tile.weights(pass.margins);
      over_columns<FusedSweep>(a.columns, tile, previous, residuals, pass.coefficients,
                               pass.gradient, margins);
      *loss += finish_tile(tile, std::ssize(a.rows), pass, {&margins, 1}, {&residuals, 1});
      previous = tile;
    }
  }
};

double fused_pass_here(const Rows& a, const FusedPass& pass) {
  double loss = 0;
  for_storage<Fused, fused_rows>(a, pass, &loss);
  return loss;
}

using StepTile = Tile<float, false, fused_rows>;

// FusedSweep in single precision. With nothing to convert, the arithmetic keeps up with memory.
template <class D>
HWY_INLINE void step_sweep(D d, Range columns, const StepTile& tile, const StepTile& previous,
                           std::array<float, fused_rows> changes, const float* step,
                           float* HWY_RESTRICT gradient, std::array<double, fused_rows>& margins) {
  const auto rows = tile.rows;
  const auto rows_before = previous.rows;
  hn::Vec<D> sums[fused_rows];
  std::fill_n(sums, fused_rows, hn::Zero(d));
  tile.sweep(d, columns, [&](Index j) HWY_ATTR {
    const auto factor = hn::LoadU(d, step + j);
    auto slope = hn::LoadU(d, gradient + j);
    for (int r = 0; r < fused_rows; ++r) {
      sums[r] = hn::MulAdd(hn::LoadU(d, rows[r] + j), factor, sums[r]);
      slope = hn::MulAdd(hn::LoadU(d, rows_before[r] + j), hn::Set(d, changes[r]), slope);
    }
    hn::StoreU(slope, d, gradient + j);
  });
  for (int r = 0; r < fused_rows; ++r) margins[r] += total(d, sums[r]);
}

// Subnormal numbers slow some processors a hundredfold.
float to_single(double value) {
  return std::abs(value) < 1e-25 ? 0 : static_cast<float>(value);
}

double fused_step_here(const Rows& a, const FusedPass& pass) {
  if (a.rows.empty()) return 0;
  const Index rows = std::ssize(a.rows);
  const Index size = a.columns * pass.vectors;
  const Eigen::VectorXf step =
      Eigen::Map<const Vector>(pass.coefficients, size).unaryExpr(&to_single);
  Eigen::VectorXf gradient = Eigen::VectorXf::Zero(size);
  const Index whole = a.columns - a.columns % StepTile::line;
  Tiles<StepTile> tiles(a);
  StepTile previous = tiles.at(0);
  std::vector<std::array<float, fused_rows>> changes(pass.vectors);
  std::vector<Lanes> margins(pass.vectors);
  std::vector<Lanes> before(pass.vectors);
  std::vector<Lanes> residuals(pass.vectors);
  double loss = 0;
  for (Index t = 0; t <= tiles.count(); ++t) {
    const StepTile tile = tiles.at(t);
    // The first vector brings the tile into cache for the others.
    for (Index k = 0; k < pass.vectors; ++k) {
      for (int r = 0; r < fused_rows; ++r) {
        margins[k][r] = r < tile.count ? pass.margins[k * rows + tile.positions[r]] : 0;
        before[k][r] = r < tile.count ? pass.residuals[k * rows + tile.positions[r]] : 0;
      }
      const Index first = k * a.columns;
      step_sweep(hn::CappedTag<float, StepTile::line>(), {0, whole}, tile, previous, changes[k],
                 step.data() + first, gradient.data() + first, margins[k]);
      step_sweep(hn::CappedTag<float, 1>(), {whole, a.columns}, tile, previous, changes[k],
                 step.data() + first, gradient.data() + first, margins[k]);
    }
    loss += finish_tile(tile, rows, pass, margins, residuals);
    for (Index k = 0; k < pass.vectors; ++k) {
      for (int r = 0; r < fused_rows; ++r)
        changes[k][r] = to_single(residuals[k][r] - before[k][r]);
    }
    if ((tiles.count() - t) % tiles_between_flushes == 0) {
      for (Index j = 0; j < size; ++j) pass.gradient[j] += std::exchange(gradient.data()[j], 0);
    }
    previous = tile;
  }
  return loss;
}

}  // namespace
}  // namespace cosift::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels {
namespace {

// With several vectors arithmetic is the limit, and the two products convert each value less often
// than the fused sweep would. They take turns on a block of rows that stays in cache.
double pass_by_blocks(const Rows& a, const FusedPass& pass) {
  const Index rows = std::ssize(a.rows);
  Eigen::Map<Matrix> margins(pass.margins, rows, pass.vectors);
  const Eigen::Map<const Matrix> residuals(pass.residuals, rows, pass.vectors);
  RuleRunner rule(pass.rule, rows, pass.vectors, pass.margins, pass.residuals);
  const Index height = std::min<Index>(rows_in_cache(a), 256);
  Rows block = a;
  Matrix values;
  double loss = 0;
  for (Index first = 0; first < rows; first += height) {
    const Index count = std::min(height, rows - first);
    block.rows = a.rows.subspan(first, count);
    values.resize(count, pass.vectors);
    multiply(block, pass.coefficients, pass.vectors, values.data());
    margins.middleRows(first, count) += values;
    loss += rule.run({first, first + count});
    values = residuals.middleRows(first, count);
    add_transposed(block, values.data(), pass.vectors, pass.gradient);
  }
  return loss;
}

}  // namespace

HWY_EXPORT(fused_pass_here);
HWY_EXPORT(fused_step_here);

double fused_pass(const Rows& a, const FusedPass& pass) {
  if (a.offsets != nullptr) return sparse::fused_pass(a, pass);
  return pass.vectors == 1 ? HWY_DYNAMIC_DISPATCH(fused_pass_here)(a, pass)
                           : pass_by_blocks(a, pass);
}

double fused_step(const Rows& a, const FusedPass& pass) {
  return HWY_DYNAMIC_DISPATCH(fused_step_here)(a, pass);
}

}  // namespace cosift::kernels
#endif
