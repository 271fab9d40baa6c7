#pragma once

#include "engine/base/algebra.h"
#include "engine/parallel/communicator.h"

namespace cosift {

/// The L-BFGS estimate of an inverse Hessian, in vector-free form. Each rank keeps one slice of
/// every step s and gradient change y; the two-loop recursion runs on their reduced dot products.
/// Arguments and results are whole vectors, the same on all ranks.
class LbfgsHistory {
 public:
  LbfgsHistory(Communicator comm, Index dimension, Index capacity);

  Index pairs() const { return std::ssize(slots_); }
  void clear() { slots_.clear(); }

  /// Collective. Records a step with s'y > 0, forgetting the oldest one if full.
  void add(const Vector& step, const Vector& gradient_change);

  /// Collective. The estimated inverse Hessian times `v`.
  Vector times(const Vector& v) const;

  /// Collective. The diagonal of the estimated inverse Hessian.
  Vector diagonal() const;

 private:
  double initial_scale() const;
  void two_loop(Vector& along_steps, Vector& along_changes) const;

  Communicator comm_;
  Range slice_;
  Index capacity_;
  Indices slots_;  // Columns of the matrices below, oldest pair first.
  Matrix steps_;
  Matrix changes_;
  Matrix step_dot_change_;  // s_i'y_j, needed only where pair i is no newer than pair j.
  Matrix change_dot_change_;
};

}  // namespace cosift
