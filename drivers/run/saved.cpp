#include "drivers/run/saved.h"

#include <fmt/format.h>

#include <span>
#include <utility>
#include <vector>

#include "io/output/checkpoints.h"

namespace cosift {

SavedState saved(const FoldOutcome& outcome) {
  const Fit& fit = outcome.fit;
  SavedState state{{"classes", {real(fit.model.classes)}},
                   {"converged", {real(fit.converged)}},
                   {"order", converted<double>(fit.order)},
                   {"held_out", outcome.held_out.values},
                   {"panel_hits", outcome.panel_hits}};
  for (std::size_t k = 0; k < fit.model.parts.size(); ++k) {
    const LogOdds& part = fit.model.parts[k];
    state[fmt::format("part{}", k)] = concatenated(
        {real(part.target), part.intercept, part.calibration.slope, part.calibration.offset},
        part.covariate_weights);
    std::vector<double>& terms = state[fmt::format("terms{}", k)];
    for (const Term& term : part.terms)
      terms.insert(terms.end(),
                   {real(term.feature), term.weight, term.std_weight, term.std_error, term.mean});
  }
  return state;
}

FoldOutcome restore_fold(const SavedState& state) {
  const auto classes = static_cast<int>(state.at("classes").at(0));
  Fit fit{{classes, {}}, state.at("converged").at(0) != 0, converted<Index>(state.at("order"))};
  for (int k = 0; state.contains(fmt::format("part{}", k)); ++k) {
    const std::vector<double>& head = state.at(fmt::format("part{}", k));
    const Calibration calibration{head.at(2), head.at(3)};
    LogOdds& part = fit.model.parts.emplace_back(LogOdds{
        static_cast<int>(head[0]), head[1], {}, {head.begin() + 4, head.end()}, calibration});
    for (std::span rest(state.at(fmt::format("terms{}", k))); rest.size() >= 5;
         rest = rest.subspan(5)) {
      part.terms.push_back({static_cast<Index>(rest[0]), rest[1], rest[2], rest[3], rest[4]});
    }
  }
  return {std::move(fit), {classes, state.at("held_out")}, state.at("panel_hits")};
}

SavedState saved(const Metrics& metrics, const std::string& prefix) {
  SavedState state;
  for (const auto& [name, value] : metrics) state[prefix + name] = {value};
  return state;
}

Metrics restore_metrics(const SavedState& state, const std::string& prefix) {
  Metrics metrics;
  for (const auto& [name, values] : state) {
    if (name.starts_with(prefix)) metrics[name.substr(prefix.size())] = values.at(0);
  }
  return metrics;
}

SavedState broadcast_state(const Communicator& comm, const SavedState& state) {
  return decode(comm.from_root(encode({state}))).values;
}

}  // namespace cosift
