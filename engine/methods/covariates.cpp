#include "engine/methods/catalogue.h"
#include "engine/models/ridge_model.h"

namespace cosift {

Setting covariates_alone() {
  static const Method method{
      "covariates",
      "The covariates without any gene",
      "",
      {},
      +[](const TrainingSet& training, const Params& /*params*/, const Control& control) {
        return fit_ridge(training.with_features({}), 1, control);
      }};
  return {&method, Params({})};
}

}  // namespace cosift
