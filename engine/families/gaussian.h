#pragma once

#include <algorithm>

#include "engine/families/likelihood.h"

namespace cosift {

/// A continuous response, with the loss ½(margin − y)².
struct Gaussian {
  Vector responses;
  Vector weights = {};

  Traits traits() const { return {.has_noise_scale = true}; }
  Index samples() const { return responses.size(); }
  Gaussian subset(const Indices& positions) const {
    return {responses(positions), weights(positions)};
  }

  Vector null_margins(const Communicator& comm) const {
    return Vector::Constant(
        1, comm.sum(weights.dot(responses)) / std::max(comm.sum(weights.sum()), 1e-300));
  }

  double terms(const kernels::Batch& batch) const {
    const kernels::Lanes y = batch.pick(responses.data());
    const kernels::Lanes w = batch.pick(weights.data());
    double loss = 0;
    for (Index r = 0; r < kernels::batch_rows; ++r) {
      const double error = batch.margins[0][r] - y[r];
      batch.residuals[0][r] = w[r] * error;
      loss += w[r] * error * error / 2;
    }
    return loss;
  }

  Matrix curvatures(const Loss& /*loss*/) const { return weights; }
};

}  // namespace cosift
