#include "engine/models/ridge_model.h"

namespace cosift {
namespace {

Fit fit_all_genes(const TrainingSet& training, const Params& params, const Control& control) {
  return fit_ridge(training, params.real("variance"), control);
}

Memory ridge_memory(const Params& params, const Shape& shape) {
  Memory memory = usual_memory(params, shape);
  memory.terms = shape.parts * shape.genes;
  return memory;
}

}  // namespace

Method ridge_method() {
  return {.name = "ridge",
          .summary = "Linear model of all genes; with ⟦features⟧, of a fixed panel",
          .phrase = "ridge regression [Hoerl 1970]",
          .params = {{"variance", "1", RealRange{1e-8, 1e8},
                      "Prior variance of each standardised weight"}},
          .run = fit_all_genes,
          .sources = {"[Hoerl 1970] Hoerl AE, Kennard RW. Technometrics 12:55-67."},
          .memory = ridge_memory,
          .keeps_all_genes = true,
          .penalty_factors = Method::PenaltyFactors::any};
}

}  // namespace cosift
