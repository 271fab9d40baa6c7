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

  /// For a loss that is a sum over samples: that of some of this rank's, which never communicates.
  Family part(Range samples) const;

  const Likelihood& likelihood() const { return likelihood_; }
  Traits traits() const;
  Index columns() const { return traits().columns; }
  const Vector& weights() const;

  /// Collective. The margins, one a column, that fit best if all samples must share them.
  Vector null_margins() const;

  /// Collective. The loss at some margins. It has no gradient.
  Loss at(Matrix margins) const;

  /// Collective. The loss and its gradient at some coefficients of a design. That takes one pass,
  /// or two if the loss is not a sum over samples.
  Loss at(const Design& design, const Matrix& coefficients) const;

  /// Collective. Moves `loss` by a step in the coefficients, in single precision.
  void step(const Design& design, Loss& loss, const Matrix& step) const;

  /// Collective. z, the loss's second derivative by each margin.
  Matrix curvatures(const Loss& loss) const;

  /// Collective. The whole Hessian, of which z is the diagonal. The family must outlive it.
  MarginHessian hessian(const Loss& loss) const;

  /// Collective. The loss's second derivative along a change in the margins.
  double curvature_along(const Loss& loss, const Matrix& change) const;

  /// What Design::add_pass needs. The rule is empty if the loss is not a sum over samples.
  kernels::RowRule rule() const;
  Loss before_any_pass(const Design& design) const;

 private:
  void add_product(Precision precision, const Design& design, const Matrix& v, Loss& loss) const;

  Communicator comm_;
  Likelihood likelihood_;
};

}  // namespace cosift
