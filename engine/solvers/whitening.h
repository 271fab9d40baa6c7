#pragma once

#include <functional>
#include <optional>

#include "engine/solvers/ridge_logistic.h"

namespace cosift {

/// A change of variables b = Tx in which the Hessian of a ridge logistic problem is near the
/// identity. Both members are collective, and answer the same on all ranks.
struct Whitening {
  std::function<Vector(const Vector& x)> step;      ///< Tx.
  std::function<Vector(const Vector& g)> gradient;  ///< T'g.
};

/// Collective. The one that suits a solve from `point`: from a subsample where that pays, and
/// otherwise from the Hessian's diagonal and the problem's common factors.
Whitening whiten(const RidgeLogistic& problem, const RidgePoint& point, Precision precision);

/// Collective. From the Hessian of a subsample, which also sees twins and weak factors. Empty
/// unless the samples are so many that it costs only a few passes.
std::optional<Whitening> whiten_by_subsample(const RidgeLogistic& problem, const RidgePoint& point);

}  // namespace cosift
