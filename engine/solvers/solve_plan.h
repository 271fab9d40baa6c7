#pragma once

#include <cstdint>

#include "engine/matrix/design.h"

// The routes of the methods that need exact solves, as pure functions of plain values.

namespace cosift {

/// The largest matrix side that the automatic route factors.
constexpr Index largest_automatic_factor = 1024;
/// The largest that may be forced: each rank holds a few such matrices of 134 MB.
constexpr Index largest_forced_factor = 4096;

/// A shared pass for two problems costs about what their own passes do on packed columns.
constexpr Index least_batch = 3;

struct Sizes {
  Index samples = 0;
  Index columns = 0;  ///< The fixed terms are counted.
  Index fixed_terms = 0;

  static Sizes of(const Design& design) {
    return {design.samples(), design.columns(), design.fixed_terms()};
  }
  Index features() const { return columns - fixed_terms; }
};

/// What the choice of precision depends on.
struct Storage {
  /// Float32 that is dense; or sparse, if a pass has many vectors.
  bool gains_by_single = false;
  bool subtracts_centres = false;
  double widest_scale = 1;  ///< The largest of the features' scales and their inverses.

  /// Collective. For passes with so many vectors of its own.
  static Storage of(const Design& design, Index vectors = 1);
};

/// What the caller asks of the way to the posterior's mode and its curvature.
struct Route {
  enum class Solver : std::uint8_t { automatic, newton, lbfgs };
  enum class Curvature : std::uint8_t { automatic, exact, estimate, lbfgs };

  Solver solver = Solver::automatic;
  Curvature curvature = Curvature::automatic;
  /// Whether earlier rounds were on the large route, and so were solved to three digits. Rounds
  /// that are still costly then need no more.
  bool began_large = false;
};

/// What a result is for, which sets how closely it is solved.
enum class Purpose : std::uint8_t {
  check,      ///< Only the residuals are used; e is not computed.
  iteration,  ///< One of several rounds.
  result,     ///< The model itself.
};

/// What is known where a solve begins.
enum class Start : std::uint8_t { zero, nearby, nearby_with_gram };

/// With W = Z^½XΓ^½, the primal form factors W'W + I and the dual form WW' + I.
enum class HessianForm : bool { primal, dual };

/// Where L-BFGS gets its variables: from the Hessian's diagonal and the features' common factors,
/// or from the Hessian of a subsample.
enum class Preconditioning : bool { factors, subsample };

/// How to solve a ridge problem. Nothing in it is left automatic.
struct SolvePlan {
  Route::Solver solver;
  Route::Curvature curvature;
  double tolerance;  ///< Of the scaled gradient.
  Precision passes;  ///< Those of L-BFGS.
  Preconditioning preconditioner;
  Index history;     ///< The pairs that L-BFGS remembers.
  Index head_start;  ///< Iterations of L-BFGS before Newton's.
  HessianForm form;
  Precision gram;  ///< That of X'ZX, or of XΓX'.

  /// Refuses a route that the problem is too large for.
  static SolvePlan of(Sizes sizes, Storage storage, Purpose purpose, Route route = {},
                      Start start = Start::zero);
};

/// Whether both forms of the Hessian are too large to factor unasked.
bool is_large(Sizes sizes);

/// Whether a solve on some of the columns of `whole` does better in shared passes over them all
/// than on a packed copy of its own.
bool repays_shared_passes(Sizes sizes, Sizes whole);

/// How many problems of these sizes advance together, beside a matrix of so many bytes in all.
Index batch_size(Sizes sizes, double matrix_bytes, double ranks);

/// What each of those holds on each rank.
double batched_bytes(Sizes sizes, double ranks);

/// Whether steps in single precision keep their digits.
bool allows_steps(Storage storage);

/// Whether the dual form keeps its digits in single precision, given the features' summed γ.
bool allows_single_dual(double total_variance);

/// Whether a solve by so many steps in single precision must be checked in double.
bool needs_double_check(Index steps);

/// The rows whose Hessian preconditions L-BFGS; none unless that costs only a few passes.
Index preconditioning_rows(Sizes sizes);

/// Whether a Newton step's conjugate gradients, with so many products, cost more than a new factor.
bool repays_refactoring(Sizes sizes, Index products);

/// Whether the search for the features' common factors saves more passes than it takes.
bool repays_common_factors(Sizes sizes);

/// Whether the elastic net models its working set by X'ZX, and not by quasi-Newton updates.
bool wants_exact_hessian(Sizes sizes);

/// Whether a projection solves an n×n system, and not by conjugate gradients.
bool projects_in_dual_form(Sizes sizes);

}  // namespace cosift
