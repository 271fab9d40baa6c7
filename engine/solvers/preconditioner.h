#pragma once

#include <functional>
#include <optional>

#include "engine/solvers/ridge_problem.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

/// A change of variables b = Tx in which the Hessian of a ridge problem is near the
/// identity. Both members are collective, and answer the same on all ranks.
struct Preconditioner {
  std::function<Vector(const Vector& x)> step;      ///< Tx.
  std::function<Vector(const Vector& g)> gradient;  ///< T'g.
};

/// Collective. For a solve from `point`. If the `preconditioner` fails, the factors stand in. The
/// problem must outlive it.
Preconditioner precondition(const RidgeProblem& problem, const RidgePoint& point,
                            Preconditioning preconditioner);

/// Collective. From the Hessian of a subsample, which also sees twins and weak factors. Empty
/// unless the samples are so many that it costs only a few passes.
std::optional<Preconditioner> precondition_by_subsample(const RidgeProblem& problem,
                                                        const RidgePoint& point);

}  // namespace cosift
