#pragma once

#include <functional>
#include <optional>

#include "engine/solvers/lbfgs_history.h"
#include "engine/solvers/line_search.h"

namespace cosift {

constexpr Index most_lbfgs_iterations = 5000;

/// L-BFGS with a Wolfe line search, for a smooth convex function whose Hessian's diagonal is near
/// 1. The caller evaluates the function, and so can serve several searches from one pass.
class Lbfgs {
 public:
  Lbfgs(const Communicator& comm, Vector start, Index pairs, Index most_iterations);

  /// Where the function is wanted next; or, once the search has ended, its result.
  const Vector& trial() const { return trial_; }

  /// Collective. Takes the function at the trial, and says whether there is another. `is_solved`
  /// tells whether this one is close enough to the minimum. All must be the same on all ranks.
  bool take(double value, Vector gradient, const std::function<bool()>& is_solved);

  bool converged() const { return converged_; }
  Index iterations() const { return iterations_; }
  const LbfgsHistory& history() const { return history_; }

 private:
  LbfgsHistory history_;
  Index most_iterations_;
  Vector trial_;
  Vector point_;
  Vector gradient_;
  Vector direction_;
  std::optional<WolfeSearch> line_;
  Index iterations_ = 0;
  bool converged_ = false;
  bool is_stuck_ = false;
};

/// Collective. The minimum of a small function, which returns its value and sets its gradient.
Vector minimise_lbfgs(const std::function<double(const Vector& x, Vector& gradient)>& evaluate,
                      const Communicator& comm, Vector start, double tolerance);

}  // namespace cosift
