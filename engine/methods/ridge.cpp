#include "engine/methods/ridge.h"

#include "engine/methods/one_against_rest.h"
#include "engine/solvers/common_factors.h"

namespace cosift {

Fit fit_ridge(const TrainingSet& training, double variance, const Progress& progress) {
  return fit_one_against_rest(
      training, progress,
      [&](const Design& design, const Vector& labels, const Progress& /*part*/) {
        return BinaryFit::of(
            {design, labels, prior_variances(design, variance), common_factors(design)},
            {Vector::Zero(design.columns()), {}}, {});
      });
}

Method ridge_method() {
  return {"ridge",
          "Logistic model of all genes; with --features, of a fixed panel",
          {{"variance", "1", RealRange{1e-8, 1e4}, "Prior variance of each standardised weight"}},
          +[](const TrainingSet& training, const Params& params, const Progress& progress) {
            return fit_ridge(training, params.real("variance"), progress);
          }};
}

}  // namespace cosift
