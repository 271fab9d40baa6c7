#include "engine/models/ridge_model.h"

#include "engine/models/one_against_rest.h"
#include "engine/solvers/common_factors.h"

namespace cosift {

Fit fit_ridge(const TrainingSet& training, double variance, const Control& control) {
  return fit_one_against_rest(
      training, control, [&](const Design& design, const Vector& labels, const Control& /*part*/) {
        return BinaryFit::of(
            {design, labels, prior_variances(design, variance), common_factors(design)},
            {Vector::Zero(design.columns()), {}}, {});
      });
}

}  // namespace cosift
