#include "engine/models/ridge_model.h"

#include <algorithm>

#include "engine/solvers/common_factors.h"

namespace cosift {
namespace {

PartFit fit_part(const Design& design, const Family& family, const Matrix& loadings,
                 double variance, const std::vector<double>& factors, const Control& control) {
  constexpr double least_factor =
      1e-4;  // Keeps the weight of a gene that separates classes finite.
  Vector variances = prior_variances(design, variance);
  // A huge variance asks for the unpenalised fit, so no covariate may be held back more than a
  // gene. Classes keep their prior, since they may be separable.
  if (!std::holds_alternative<Logistic>(family.likelihood()))
    variances = variances.cwiseMax(variance);
  for (Index j = 0; j < std::ssize(factors); ++j)
    variances[j] /= std::max(factors[j], least_factor);
  return PartFit::of({design, family, variances, loadings}, {Vector::Zero(design.columns()), {}},
                     {}, control);
}

}  // namespace

Fit fit_ridge(const TrainingSet& training, double variance, const Control& control) {
  Parts parts(training);
  const Matrix loadings = common_factors(parts.design());
  return parts.fit_each(control,
                        [&](const Design& design, const Family& family, const Control& part) {
                          return fit_part(design, family, loadings, variance,
                                          training.penalty_factors_of(design.feature_ids()), part);
                        });
}

PartFit ridge_part(const Design& design, const Family& family, double variance,
                   const Control& control) {
  return fit_part(design, family, common_factors(design), variance, {}, control);
}

}  // namespace cosift
