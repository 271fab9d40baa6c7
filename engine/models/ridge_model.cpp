#include "engine/models/ridge_model.h"

#include "engine/models/parts.h"
#include "engine/solvers/common_factors.h"

namespace cosift {

Fit fit_ridge(const TrainingSet& training, double variance, const Control& control) {
  return fit_by_parts(training, control,
                      [&](const Design& design, const Family& family, const Control& part) {
                        Vector variances = prior_variances(design, variance);
                        // A huge variance asks for the unpenalised fit, so no covariate may be held
                        // back more than a gene.
                        if (training.outcome != Outcome::classes)
                          variances = variances.cwiseMax(variance);
                        return PartFit::of({design, family, variances, common_factors(design)},
                                           {Vector::Zero(design.columns()), {}}, {}, part);
                      });
}

}  // namespace cosift
