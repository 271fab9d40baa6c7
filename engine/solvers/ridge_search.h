#pragma once

#include <span>

#include "engine/parallel/control.h"
#include "engine/solvers/lbfgs.h"
#include "engine/solvers/preconditioner.h"

namespace cosift {

/// L-BFGS on a ridge problem, in variables in which its Hessian starts near the identity.
class RidgeSearch {
 public:
  /// Collective. From where the point is. It moves the point, which must outlive it.
  RidgeSearch(RidgePoint& point, SolvePlan plan, Index most_iterations = most_lbfgs_iterations);

  /// Collective. Runs searches to their ends. They advance together, as the columns of one pass
  /// over a design that has the columns of them all.
  static void run(const Design& whole, std::span<RidgeSearch> searches, const Control& control);

  bool converged() const { return converged_; }
  const LbfgsHistory& history() const { return lbfgs_.history(); }

 private:
  // The dearer passes come last, so that the searches wait for each other and share them.
  enum class Want : std::uint8_t { step, pass, curvatures, check, nothing };

  void advance();
  double digits_left() const;

  RidgePoint* point_;
  SolvePlan plan_;
  Index most_iterations_;
  Vector start_;
  Preconditioner preconditioner_;
  Lbfgs lbfgs_;
  double digits_to_go_;
  Want want_ = Want::pass;
  Vector target_;
  bool converged_ = false;
};

}  // namespace cosift
