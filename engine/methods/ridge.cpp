#include "engine/models/ridge_model.h"

namespace cosift {

Method ridge_method() {
  return {"ridge",
          "Linear model of all genes; with ⟦features⟧, of a fixed panel",
          {{"variance", "1", RealRange{1e-8, 1e8}, "Prior variance of each standardised weight"}},
          +[](const TrainingSet& training, const Params& params, const Control& control) {
            return fit_ridge(training, params.real("variance"), control);
          }};
}

}  // namespace cosift
