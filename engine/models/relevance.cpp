#include "engine/models/relevance.h"

#include <algorithm>
#include <utility>

namespace cosift {

RelevanceState RelevanceState::begin(RidgeProblem problem, const Control& control) {
  const Index columns = problem.design.columns();
  RelevanceState state{{std::move(problem), {Vector::Zero(columns), {}}}};
  const SavedState* saved = control.checkpoint.saved();
  if (saved == nullptr) return state;
  state.keep(
      positions_in(state.problem.design.feature_ids(), converted<Index>(saved->at("features"))));
  state.problem.variances = to_vector(saved->at("variances"));
  state.start.coefficients = to_vector(saved->at("coefficients"));
  state.rounds = static_cast<Index>(saved->at("rounds").at(0));
  state.converged = saved->at("converged").at(0) != 0;
  state.first_mean_share = saved->at("first_mean_share").at(0);
  return state;
}

void RelevanceState::save(const Control& control) const {
  control.checkpoint.save({{"features", converted<double>(problem.design.feature_ids())},
                           {"variances", to_list(problem.variances)},
                           {"coefficients", to_list(start.coefficients)},
                           {"rounds", {real(rounds)}},
                           {"converged", {real(converged)}},
                           {"first_mean_share", {first_mean_share}}});
}

void RelevanceState::count_round(const Posterior& posterior) {
  if (++rounds == 1)
    first_mean_share = posterior.determined_shares.head(problem.design.features()).mean();
  converged = converged && posterior.converged;
  start = posterior.mode;
}

void RelevanceState::keep(const Indices& features, std::optional<Design> at_hand) {
  if (at_hand && at_hand->features() != std::ssize(features)) at_hand.reset();
  start = start.keep(problem.columns_with(features));
  problem = problem.keep(features, std::move(at_hand));
}

PartFit RelevanceState::finish(Route route, StopToken stop) const {
  PartFit fit = PartFit::of(problem, start, route, {.stop = stop});
  fit.converged = fit.converged && converged;
  return fit;
}

Memory relevance_memory(const Params& params, const Shape& shape) {
  Memory memory = usual_memory(params, shape);
  const double kept_share = std::min(1.0, 2 / real(params.integer("iterations")));
  memory.terms = std::max(memory.terms, kept_share * shape.parts * shape.genes);
  return memory;
}

}  // namespace cosift
