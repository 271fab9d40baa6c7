// The kernels that give a loss and its gradient from one reading of the rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/block_pass.h"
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

// Rows whose gradient a step sums in single precision before adding it in double.
constexpr Index rows_between_flushes = 512;

template <int Height>
using PerRow = std::array<double, Height>;

// A sweeper adds to the margins of the tile that is arriving from memory, in the same loop as it
// adds to the gradient from an earlier one, which is still in cache: arithmetic and memory traffic
// then overlap all the time. This one works in double.
template <class TileOfRows>
class PassSweeper {
 public:
  using TileType = TileOfRows;
  static constexpr bool is_step = false;

  PassSweeper(Index columns, const double* coefficients, double* gradient)
      : columns_(columns), coefficients_(coefficients), gradient_(gradient) {}

  HWY_INLINE PerRow<tile_rows> sweep(const TileType& tile, const TileType& earlier,
                                     PerRow<tile_rows> residuals) {
    PerRow<tile_rows> products{};
    over_columns<PassSweeper>(columns_, tile, earlier, residuals, coefficients_, gradient_,
                              products);
    return products;
  }

  void flush() {}

  template <class D>
  static HWY_INLINE void run(D d, Range columns, const TileType& tile, const TileType& earlier,
                             PerRow<tile_rows> residuals, const double* coefficients,
                             double* HWY_RESTRICT gradient, PerRow<tile_rows>& products) {
    hn::Vec<D> sums[tile_rows];
    std::fill_n(sums, tile_rows, hn::Zero(d));
    tile.sweep(d, columns, [&](Index j) HWY_ATTR {
      const auto coefficient = load(d, coefficients + j);
      auto slope = load(d, gradient + j);
      for (int r = 0; r < tile_rows; ++r) {
        sums[r] = hn::MulAdd(tile.at(d, r, j), coefficient, sums[r]);
        slope = hn::MulAdd(earlier.at(d, r, j), hn::Set(d, residuals[r]), slope);
      }
      hn::StoreU(slope, d, gradient + j);
    });
    for (int r = 0; r < tile_rows; ++r) products[r] += total(d, sums[r]);
  }

 private:
  Index columns_;
  const double* coefficients_;
  double* gradient_;
};

// Subnormal numbers slow some processors a hundredfold.
float to_single(double value) {
  return std::abs(value) < 1e-25 ? 0 : static_cast<float>(value);
}

// The same in single precision. With nothing to convert, the arithmetic keeps up with memory. The
// columns that do not fill a register are read as the register's worth that ends the row, so in the
// vectors they have one of their own, with zeros in front.
template <class D, int Height>
class StepSweeper {
 public:
  using TileType = Tile<float, false, Height>;
  static constexpr bool is_step = true;

  StepSweeper(Index columns, const double* step, double* gradient)
      : columns_(columns),
        whole_(columns - columns % width),
        step_(Eigen::VectorXf::Zero(whole_ + width)),
        unflushed_(step_),
        gradient_(gradient) {
    for (Index j = 0; j < columns; ++j) step_[place_of(j)] = to_single(step[j]);
  }

  HWY_INLINE PerRow<Height> sweep(const TileType& tile, const TileType& earlier,
                                  const PerRow<Height>& changes) {
    const D d;
    const auto rows = tile.rows;
    const auto earlier_rows = earlier.rows;
    const float* const step = step_.data();
    float* HWY_RESTRICT const gradient = unflushed_.data();
    hn::Vec<D> sums[Height];
    hn::Vec<D> factors[Height];
    for (int r = 0; r < Height; ++r) {
      sums[r] = hn::Zero(d);
      factors[r] = hn::Set(d, to_single(changes[r]));
    }
    const auto add = [&](Index column, Index place) HWY_ATTR {
      const auto coefficient = hn::LoadU(d, step + place);
      auto slope = hn::LoadU(d, gradient + place);
      for (int r = 0; r < Height; ++r) {
        sums[r] = hn::MulAdd(hn::LoadU(d, rows[r] + column), coefficient, sums[r]);
        slope = hn::MulAdd(hn::LoadU(d, earlier_rows[r] + column), factors[r], slope);
      }
      hn::StoreU(slope, d, gradient + place);
    };
    tile.sweep(d, {0, whole_}, [&](Index j) HWY_ATTR { add(j, j); });
    if (whole_ < columns_) add(columns_ - width, whole_);
    PerRow<Height> products;
    for (int r = 0; r < Height; ++r) products[r] = total(d, sums[r]);
    if (++sweeps_ % (rows_between_flushes / Height) == 0) flush();
    return products;
  }

  HWY_NOINLINE void flush() {
    for (Index j = 0; j < whole_; ++j) gradient_[j] += unflushed_.data()[j];
    for (Index j = whole_; j < columns_; ++j) gradient_[j] += unflushed_[place_of(j)];
    unflushed_.setZero();
  }

 private:
  static constexpr Index width = hn::MaxLanes(D());

  Index place_of(Index column) const {
    return column < whole_ ? column : whole_ + width - (columns_ - column);
  }

  Index columns_;
  Index whole_;
  Eigen::VectorXf step_;
  Eigen::VectorXf unflushed_;
  double* gradient_;
  Index sweeps_ = 0;
};

// Has the rule finish a batch whose margins hold the products alone. Stores its margins and
// residuals, leaves in the batch what its rows count for in the gradient, and returns its loss.
template <bool IsStep>
HWY_INLINE double finish(const FusedPass& pass, Index rows, const Batch& batch, Lanes* margins) {
  const Index vectors = std::ssize(batch.margins);
  if (batch.count <= 0) {
    std::ranges::fill(batch.residuals, Lanes{});
    return 0;
  }
  const auto for_each_row = [&](auto visit) HWY_ATTR {
    for (Index k = 0; k < vectors; ++k) {
      for (Index r = 0; r < batch.count; ++r)
        visit(k, r, k * rows + batch.first + r * batch.stride);
    }
  };
  for_each_row(
      [&](Index k, Index r, Index i) { margins[k][r] = pass.margins[i] += margins[k][r]; });
  const double loss = pass.rule(batch);
  for_each_row([&](Index k, Index r, Index i) {
    const double before = std::exchange(pass.residuals[i], batch.residuals[k][r]);
    if constexpr (IsStep) batch.residuals[k][r] -= before;
  });
  return loss;
}

// A batch is a tile, and its gradient is summed beside the next one's margins.
template <class Sweeper>
double tile_by_tile(const Rows& a, const FusedPass& pass) {
  using TileType = typename Sweeper::TileType;
  constexpr int height = TileType::height;
  std::vector<Sweeper> sweepers;
  for (Index k = 0; k < pass.vectors; ++k)
    sweepers.emplace_back(a.columns, pass.coefficients + k * a.columns,
                          pass.gradient + k * a.columns);
  Tiles<TileType> tiles(a);
  TileType earlier = tiles.at(0);
  std::vector<Lanes> margins(pass.vectors);
  std::vector<Lanes> residuals(pass.vectors);
  double loss = 0;
  // One turn more than there are tiles, for the gradient of the last.
  for (Index t = 0; t <= tiles.count(); ++t) {
    const TileType tile = tiles.at(t);
    // The first vector brings the tile into cache for the others.
    for (Index k = 0; k < pass.vectors; ++k) {
      PerRow<height> factors;
      std::copy_n(residuals[k].begin(), height, factors.begin());
      std::ranges::copy(sweepers[k].sweep(tile, earlier, factors), margins[k].begin());
    }
    loss += finish<Sweeper::is_step>(pass, std::ssize(a.rows),
                                     {t, tiles.count(), tile.count, margins, residuals},
                                     margins.data());
    earlier = tile;
  }
  for (Sweeper& sweeper : sweepers) sweeper.flush();
  return loss;
}

// On short rows the rule is much of the work, and so is whatever lies in an array beside the
// matrix. Here a batch is adjacent rows: a run of tiles gives one for each of their streams.
template <class Sweeper>
double run_by_run(const Rows& a, const FusedPass& pass) {
  using TileType = typename Sweeper::TileType;
  const Index rows = std::ssize(a.rows);
  const Index tiles = TileType::count_in(a);
  Sweeper sweeper(a.columns, pass.coefficients, pass.gradient);
  std::vector<TileType> earlier(batch_rows, TileType(a, 0));
  std::array<Lanes, tile_rows> margins{};
  std::array<Lanes, tile_rows> residuals{};
  double loss = 0;
  for (Index first = 0; first < tiles + batch_rows; first += batch_rows) {
    for (Index t = 0; t < batch_rows; ++t) {
      const TileType tile(a, first + t);
      PerRow<tile_rows> factors;
      for (int r = 0; r < tile_rows; ++r) factors[r] = residuals[r][t];
      const PerRow<tile_rows> products = sweeper.sweep(tile, earlier[t], factors);
      for (int r = 0; r < tile_rows; ++r) margins[r][t] = products[r];
      earlier[t] = tile;
    }
    for (int r = 0; r < tile_rows; ++r) {
      const Index begin = r * tiles + first;
      const Index count = std::min({batch_rows, tiles - first, rows - begin});
      __builtin_prefetch(pass.margins + begin + 2 * batch_rows);
      __builtin_prefetch(pass.residuals + begin + 2 * batch_rows);
      __builtin_prefetch(a.rows.data() + begin + 3 * batch_rows);
      loss += finish<Sweeper::is_step>(
          pass, rows, {begin, 1, count, {&margins[r], 1}, {&residuals[r], 1}}, &margins[r]);
    }
  }
  sweeper.flush();
  return loss;
}

template <class Sweeper>
double for_one_vector(const Rows& a, const FusedPass& pass) {
  // Two runs must stay in cache, and one is swept in vain at the end.
  constexpr Index most_bytes_a_row = 5000;
  constexpr Index least_rows = 256;
  const Index bytes_a_row = a.columns * sizeof(typename Sweeper::TileType::Value);
  return bytes_a_row <= most_bytes_a_row && std::ssize(a.rows) >= least_rows && a.fill == nullptr
             ? run_by_run<Sweeper>(a, pass)
             : tile_by_tile<Sweeper>(a, pass);
}

template <class TileType>
struct Fused {
  static void run(const Rows& a, const FusedPass& pass, double* loss) {
    *loss = for_one_vector<PassSweeper<TileType>>(a, pass);
  }
};

double fused_pass_here(const Rows& a, const FusedPass& pass) {
  double loss = 0;
  for_storage<Fused>(a, pass, &loss);
  return loss;
}

double fused_step_here(const Rows& a, const FusedPass& pass) {
  using Line = hn::CappedTag<float, 16>;
  if (a.rows.empty()) return 0;
  if (a.columns < static_cast<Index>(hn::MaxLanes(Line())))
    return tile_by_tile<StepSweeper<hn::CappedTag<float, 1>, batch_rows>>(a, pass);
  // Taller tiles reload several vectors less often.
  if (pass.vectors > 1) return tile_by_tile<StepSweeper<Line, batch_rows>>(a, pass);
  return for_one_vector<StepSweeper<Line, tile_rows>>(a, pass);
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
  if (a.offsets != nullptr || (pass.vectors > 3 && takes_blocks(a)))
    return run_by_blocks(Pass::of(PassKind::step, a, pass));
  return HWY_DYNAMIC_DISPATCH(fused_step_here)(a, pass);
}

}  // namespace cosift::kernels
#endif
