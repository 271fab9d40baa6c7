#include "engine/models/ridge_model.h"

#include "engine/solvers/common_factors.h"

namespace cosift {

Fit fit_ridge(const TrainingSet& training, double variance, const Control& control) {
  return fit_by_parts(training, control,
                      [&](const Design& design, const Family& family, const Control& part) {
                        return ridge_part(design, family, variance, part);
                      });
}

PartFit ridge_part(const Design& design, const Family& family, double variance,
                   const Control& control) {
  Vector variances = prior_variances(design, variance);
  // A huge variance asks for the unpenalised fit, so no covariate may be held back more than a
  // gene. Classes keep their prior, since they may be separable.
  if (!std::holds_alternative<Logistic>(family.likelihood()))
    variances = variances.cwiseMax(variance);
  return PartFit::of({design, family, variances, common_factors(design)},
                     {Vector::Zero(design.columns()), {}}, {}, control);
}

}  // namespace cosift
