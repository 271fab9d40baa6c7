#pragma once

#include <functional>

#include "engine/parallel/stop_token.h"
#include "engine/solvers/lbfgs_history.h"

namespace cosift {

/// A smooth convex function. Its members are collective and answer the same on all ranks.
struct Objective {
  /// Returns the value at x and sets the gradient.
  std::function<double(const Vector& x, Vector& gradient)> evaluate;
  /// Whether the point evaluated last is close enough to the minimum.
  std::function<bool()> is_solved;
};

struct LbfgsOptions {
  Index history = 64;  ///< Pairs.
  Index most_iterations = 5000;
};

struct LbfgsSummary {
  Vector x;  ///< Also the point evaluated last.
  bool converged = false;
  Index iterations = 0;
  LbfgsHistory history;
};

/// Collective. Minimises by L-BFGS with a Wolfe line search. The variables should be scaled so
/// that the Hessian's diagonal is near 1.
LbfgsSummary minimise_lbfgs(const Communicator& comm, const Objective& objective, Vector start,
                            const LbfgsOptions& options = {}, StopToken stop = {});

}  // namespace cosift
