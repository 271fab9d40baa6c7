#include "engine/models/ridge_model.h"

#include "engine/models/parts.h"
#include "engine/solvers/common_factors.h"

namespace cosift {

Fit fit_ridge(const TrainingSet& training, double variance, const Control& control) {
  return fit_by_parts(
      training, control, [&](const Design& design, const Family& family, const Control& part) {
        return PartFit::of(
            {design, family, prior_variances(design, variance), common_factors(design)},
            {Vector::Zero(design.columns()), {}}, {}, part);
      });
}

}  // namespace cosift
