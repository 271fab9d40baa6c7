#include "engine/solvers/solve_plan.h"

#include <algorithm>
#include <array>

#include "engine/base/error.h"

namespace cosift {
namespace {

using Solver = Route::Solver;
using Curvature = Route::Curvature;

// The scaled gradient is about the distance to the mode in posterior standard deviations.
constexpr double fine_tolerance = 1e-8;
constexpr double check_tolerance = 1e-5;
constexpr double rough_tolerance = 1e-3;

Index factor_size(Sizes sizes) {
  return std::min(sizes.samples, sizes.columns);
}

Route resolve(Route route, Sizes sizes) {
  if (route.curvature == Curvature::lbfgs) route.solver = Solver::lbfgs;
  if ((route.solver == Solver::newton || route.curvature == Curvature::exact) &&
      factor_size(sizes) > largest_forced_factor) {
    throw input_error(
        "solver=newton and curvature=exact need at most {} samples or at most {} columns, and "
        "this has {} and {}. Leave both at auto.",
        largest_forced_factor, largest_forced_factor, sizes.samples, sizes.columns);
  }
  const bool small = !is_large(sizes);
  if (route.solver == Solver::automatic) route.solver = small ? Solver::newton : Solver::lbfgs;
  if (route.curvature == Curvature::automatic)
    route.curvature = small ? Curvature::exact : Curvature::estimate;
  return route;
}

// Digits that earlier rounds have lost are not worth finding, until they come cheap.
bool is_rough(Sizes sizes, Purpose purpose, Route route) {
  constexpr Index cheap_columns = 128;
  return route.began_large && route.curvature == Curvature::automatic &&
         purpose != Purpose::result && sizes.columns > cheap_columns;
}

// With many samples a column the estimate of e is good, and X'ZX would cost more than the solve.
bool is_well_determined(Sizes sizes) {
  return sizes.columns > largest_automatic_factor / 2 && sizes.samples > 16 * sizes.columns;
}

double tolerance_for(Sizes sizes, Purpose purpose, Curvature curvature) {
  if (purpose == Purpose::result) return fine_tolerance;
  if (is_large(sizes) && curvature != Curvature::exact) return rough_tolerance;
  return purpose == Purpose::check ? check_tolerance : fine_tolerance;
}

// Forming X'ZX costs about as much as a pass for every 16 columns, and Newton does it several
// times. On many samples L-BFGS is often done sooner, so it gets the time of two such matrices.
Index passes_before_newton(Sizes sizes, Start start) {
  constexpr Index least_useful = 20;
  const bool tall = sizes.samples > 4 * sizes.columns;
  const Index passes = sizes.columns / 8;
  return tall && start != Start::nearby_with_gram && passes >= least_useful ? passes : 0;
}

// XΓX' and e take nearly all the time of the dual form. Their rounding averages out over the
// samples, and typically moves e by 1e-8.
bool repays_single_dual(Sizes sizes) {
  return sizes.columns > sizes.samples && sizes.samples > 256;
}

// A pair costs far less than a pass, and a long history saves passes on correlated data.
constexpr Index longest_history = 64;

// About 6 MB, since a batch holds many of them.
Index rough_history(Sizes sizes) {
  return std::clamp<Index>(400'000 / std::max<Index>(sizes.columns, 1), 12, longest_history);
}

}  // namespace

Storage Storage::of(const Design& design, Index vectors) {
  const RowMatrix& matrix = design.matrix();
  // A sparse pass waits for its vectors' cache lines, of which four doubles fill only half. A
  // batch's vectors do not count: its solves are rough, and the steps' rounding would move their
  // ends.
  const bool is_wide = vectors > 4;
  std::array gains{matrix.is_double() || (matrix.is_sparse() && !is_wide) ? 0.0 : 1.0};
  design.comm().min(gains);
  Storage storage{.gains_by_single = gains[0] > 0, .subtracts_centres = design.subtracts_centres()};
  for (const double scale : design.scales())
    storage.widest_scale = std::max({storage.widest_scale, scale, 1 / scale});
  return storage;
}

SolvePlan SolvePlan::of(Sizes sizes, Storage storage, Purpose purpose, Route route, Start start) {
  const bool rough = is_rough(sizes, purpose, route);
  const bool may_choose = route.solver == Solver::automatic;
  if (rough && is_well_determined(sizes)) route.curvature = Curvature::estimate;
  route = resolve(route, sizes);
  const double tolerance = rough ? rough_tolerance : tolerance_for(sizes, purpose, route.curvature);
  // Going on in double would discard the history that curvature=lbfgs reads.
  const bool steps =
      tolerance >= rough_tolerance && route.curvature != Curvature::lbfgs && allows_steps(storage);
  // The curvatures at zero say too little about those at the mode to repay a subsample's Hessian.
  const bool sampled = steps && start != Start::zero && preconditioning_rows(sizes) > 0;
  const Index head_start =
      may_choose && route.solver == Solver::newton ? passes_before_newton(sizes, start) : 0;
  const bool is_short = tolerance >= rough_tolerance && route.curvature != Curvature::lbfgs;
  return {.solver = route.solver,
          .curvature = route.curvature,
          .tolerance = tolerance,
          .passes = steps ? Precision::single : Precision::full,
          .preconditioner = sampled ? Preconditioning::subsample : Preconditioning::factors,
          .history = is_short ? rough_history(sizes) : longest_history,
          .head_start = head_start,
          .form = sizes.columns > sizes.samples ? HessianForm::dual : HessianForm::primal,
          .gram = rough || repays_single_dual(sizes) ? Precision::single : Precision::full};
}

bool is_large(Sizes sizes) {
  return factor_size(sizes) > largest_automatic_factor;
}

// A column of a shared pass costs about a quarter of a pass. A problem that is small enough to
// factor goes alone in any case, since all would hold those matrices at once.
bool repays_shared_passes(Sizes sizes, Sizes whole) {
  return is_large(sizes) && sizes.features() > whole.features() / 4;
}

double batched_bytes(Sizes sizes, double ranks) {
  const double pairs = real(rough_history(sizes)) / ranks;
  return 8 * (real(sizes.columns) * (2 * pairs + 36) + 20 * real(sizes.samples) / ranks);
}

// Sparse passes take eight vectors or sixteen, which fill a cache line in single precision.
Index batch_size(Sizes sizes, double matrix_bytes, double ranks) {
  const double fitting = (matrix_bytes / ranks / 8 + 128e6) / batched_bytes(sizes, ranks);
  if (!is_large(sizes) || fitting < least_batch) return 1;
  return fitting >= 16 ? 16 : std::min<Index>(8, static_cast<Index>(fitting));
}

bool allows_steps(Storage storage) {
  // Keeps a step's products far from the ends of single precision's range.
  constexpr double widest_single_scale = 1e9;
  return storage.gains_by_single && !storage.subtracts_centres &&
         storage.widest_scale < widest_single_scale;
}

// With 16 rows a column, each iteration leaves about a quarter of the error. Their X'ZX costs
// p²/2n passes.
Index preconditioning_rows(Sizes sizes) {
  const Index rows = 16 * sizes.columns;
  return sizes.samples >= 4 * rows && sizes.columns * sizes.columns <= 8 * sizes.samples ? rows : 0;
}

// A product is two passes, and a factor one for every 16 of its columns.
bool repays_refactoring(Sizes sizes, Index products) {
  return 2 * 16 * products > factor_size(sizes);
}

// Its rounding grows with the variances, and is added to the identity. At this bound e keeps six
// digits even if a few factors are nearly all of the data.
bool allows_single_dual(double total_variance) {
  return total_variance <= 16;
}

// The steps' rounding builds up over a long solve, to which a check in double adds little.
bool needs_double_check(Index steps) {
  return steps >= 16;
}

// With fewer features Newton soon takes over, and with fewer samples the factors are mostly noise.
bool repays_common_factors(Sizes sizes) {
  return sizes.features() >= 256 && sizes.samples >= 4096;
}

// X'ZX costs a pass for every 16 columns. On tall data a few more steps are cheaper.
bool wants_exact_hessian(Sizes sizes) {
  return sizes.columns <= 96 ||
         (sizes.columns <= largest_automatic_factor && sizes.samples < 8 * sizes.columns);
}

bool projects_in_dual_form(Sizes sizes) {
  return sizes.samples <= largest_automatic_factor && sizes.samples < sizes.features();
}

}  // namespace cosift
