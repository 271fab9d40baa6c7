#pragma once

#include <variant>

#include "engine/families/cox.h"
#include "engine/families/gaussian.h"
#include "engine/families/logistic.h"
#include "engine/families/softmax.h"

namespace cosift {

using Likelihood = std::variant<Logistic, Softmax, Cox, Gaussian>;

/// An outcome's likelihood for some samples, as a loss over their margins. Matrices over samples
/// hold this rank's, with a column for each margin.
class Family {
 public:
  /// A sample's weight multiplies its term. Without weights, all are 1.
  Family(Communicator comm, Likelihood likelihood);

  /// Collective. The samples at some positions of this rank's list.
  Family subset(const Indices& positions) const;

  /// The same, with `offsets` added to every product of a design with coefficients.
  Family with_offsets(Matrix offsets) const;

  const Likelihood& likelihood() const { return likelihood_; }
  Traits traits() const;
  Index columns() const { return traits().columns; }
  const Vector& weights() const;

  /// Collective. The margins, one a column, that fit best if all samples must share them.
  Vector null_margins() const;

  /// Collective. The loss at whole margins, to which no offset is added. It has no gradient.
  Loss at(Matrix margins) const;

  /// Collective. The loss and its gradient at some coefficients of a design. That takes one pass,
  /// or two if the loss is not a sum over samples.
  Loss at(const Design& design, const Matrix& coefficients) const;

  /// Collective. Moves `loss` by a step in the coefficients, as Design::fused_step does.
  void step(const Design& design, Loss& loss, const Matrix& step) const;

  /// Collective. z, the loss's second derivative by each margin.
  Matrix curvatures(const Loss& loss) const;

  /// Collective. The whole Hessian, of which z is the diagonal. The family must outlive it.
  MarginHessian hessian(const Loss& loss) const;

  /// Collective. The loss's second derivative along a change in the margins.
  double curvature_along(const Loss& loss, const Matrix& change) const;

 private:
  kernels::RowRule rule() const;  // Empty if the loss is not a sum over samples.
  Loss in_two_passes(const Design& design, const Matrix& coefficients, Matrix offsets) const;

  Communicator comm_;
  Likelihood likelihood_;
  Matrix offsets_;  // Empty for none.
};

}  // namespace cosift
