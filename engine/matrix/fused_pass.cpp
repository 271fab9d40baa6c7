// The kernels that give the logistic loss and its gradient from one reading of the rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/base/algebra.h"
#include "engine/matrix/kernels.h"
#include "engine/matrix/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/fused_pass.cpp"
#include <hwy/foreach_target.h>

#include "engine/matrix/tile-inl.h"
// After highway.h, which it builds on.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::HWY_NAMESPACE {
namespace {

// The pass is bound by the second-level cache, and taller tiles reload less from it.
constexpr int fused_rows = 8;
// Tiles whose gradient a step sums in single precision before adding it in double.
constexpr Index tiles_between_flushes = 64;

// logistic_terms for a whole tile. The next tile waits for these, so one at a time is too slow.
template <std::size_t Height>
HWY_INLINE double tile_loss(const std::array<double, Height>& margins,
                            const std::array<double, Height>& labels,
                            const std::array<double, Height>& weights,
                            std::array<double, Height>& residuals) {
  const hn::CappedTag<double, Height> d;
  const auto one = hn::Set(d, 1);
  auto loss = hn::Zero(d);
  for (std::size_t r = 0; r < Height; r += hn::Lanes(d)) {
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

// Stores a tile's margins, sets `residuals`, and returns its loss.
template <class TileType, std::size_t Height>
HWY_INLINE double finish_tile(const TileType& tile, const LogisticPass& pass,
                              const std::array<double, Height>& margins,
                              std::array<double, Height>& residuals) {
  std::array<double, Height> weights{};
  for (Index r = 0; r < tile.count; ++r)
    weights[r] = pass.weights != nullptr ? pass.weights[tile.positions[r]] : 1;
  const double loss = tile_loss(margins, tile.weights(pass.labels), weights, residuals);
  for (Index r = 0; r < tile.count; ++r) {
    pass.margins[tile.positions[r]] = margins[r];
    pass.residuals[tile.positions[r]] = residuals[r];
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

template <class TileType>
struct Fused {
  static void run(const Rows& a, const LogisticPass& pass, double* loss) {
    TileType previous(a, 0);
    std::array<double, fused_rows> residuals{};
    // One turn more than there are tiles, for the gradient of the last.
    for (Index t = 0; t <= TileType::count_in(a); ++t) {
      const TileType tile(a, t);
      auto margins = tile.weights(pass.margins);
      over_columns<FusedSweep>(a.columns, tile, previous, residuals, pass.coefficients,
                               pass.gradient, margins);
      *loss += finish_tile(tile, pass, margins, residuals);
      previous = tile;
    }
  }
};

double logistic_pass_here(const Rows& a, const LogisticPass& pass) {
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

double logistic_step_here(const Rows& a, const LogisticPass& pass) {
  if (a.rows.empty()) return 0;
  const Eigen::VectorXf step =
      Eigen::Map<const Vector>(pass.coefficients, a.columns).unaryExpr(&to_single);
  Eigen::VectorXf gradient = Eigen::VectorXf::Zero(a.columns);
  const Index whole = a.columns - a.columns % StepTile::line;
  const Index tiles = StepTile::count_in(a);
  StepTile previous(a, 0);
  std::array<float, fused_rows> changes{};
  double loss = 0;
  for (Index t = 0; t <= tiles; ++t) {
    const StepTile tile(a, t);
    auto margins = tile.weights(pass.margins);
    const auto before = tile.weights(pass.residuals);
    step_sweep(hn::CappedTag<float, StepTile::line>(), {0, whole}, tile, previous, changes,
               step.data(), gradient.data(), margins);
    step_sweep(hn::CappedTag<float, 1>(), {whole, a.columns}, tile, previous, changes, step.data(),
               gradient.data(), margins);
    std::array<double, fused_rows> residuals{};
    loss += finish_tile(tile, pass, margins, residuals);
    for (int r = 0; r < fused_rows; ++r) changes[r] = to_single(residuals[r] - before[r]);
    if ((tiles - t) % tiles_between_flushes == 0) {
      for (Index j = 0; j < a.columns; ++j)
        pass.gradient[j] += std::exchange(gradient.data()[j], 0);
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

HWY_EXPORT(logistic_pass_here);
HWY_EXPORT(logistic_step_here);

double logistic_pass(const Rows& a, const LogisticPass& pass) {
  return (a.offsets != nullptr ? sparse::logistic_pass : HWY_DYNAMIC_DISPATCH(logistic_pass_here))(
      a, pass);
}

double logistic_step(const Rows& a, const LogisticPass& pass) {
  return HWY_DYNAMIC_DISPATCH(logistic_step_here)(a, pass);
}

}  // namespace cosift::kernels
#endif
