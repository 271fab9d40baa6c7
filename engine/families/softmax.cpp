#include "engine/families/softmax.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cosift {

Vector Softmax::null_margins(const Communicator& comm) const {
  Array totals = Array::Zero(classes);
  for (Index i = 0; i < samples(); ++i) totals[labels[i]] += weights[i];
  comm.sum(entries(totals));
  totals = (totals > 0).select(totals, absent_class_weight);
  return (totals / totals.sum()).log();
}

// The other classes are summed apart from the sample's own, so that nothing cancels where μ is
// near 1.
double Softmax::terms(const kernels::Batch& batch) const {
  std::ranges::fill(batch.residuals, kernels::Lanes{});
  double loss = 0;
  for (Index r = 0; r < batch.count; ++r) {
    const Index i = batch.first + r * batch.stride;
    double largest = batch.margins[0][r];
    for (const kernels::Lanes& margins : batch.margins) largest = std::max(largest, margins[r]);
    double others = 0;
    for (Index k = 0; k < classes; ++k) {
      batch.residuals[k][r] = std::exp(batch.margins[k][r] - largest);
      if (k != labels[i]) others += batch.residuals[k][r];
    }
    const double own = std::exchange(batch.residuals[labels[i]][r], -others);
    const double factor = weights[i] / (own + others);
    for (kernels::Lanes& residuals : batch.residuals) residuals[r] *= factor;
    loss += weights[i] * (largest - batch.margins[labels[i]][r] + std::log1p(own - 1 + others));
  }
  return loss;
}

// μ(1 − μ), from |μ − y|.
Matrix Softmax::curvatures(const Loss& loss) const {
  const Eigen::ArrayXXd size = loss.residuals.cwiseAbs();
  return (size * (1 - size.colwise() / weights.array().max(1e-300))).max(0);
}

// diag(μ) − μμ' for each sample.
MarginHessian Softmax::hessian(const Loss& loss) const {
  Eigen::ArrayXXd weighted = loss.residuals;
  for (Index i = 0; i < samples(); ++i) weighted(i, labels[i]) += weights[i];
  return [weighted, totals = Array(weights.array().max(1e-300))](const Matrix& change) -> Matrix {
    const Array mean = (weighted * change.array()).rowwise().sum() / totals;
    return weighted * (change.array().colwise() - mean);
  };
}

}  // namespace cosift
