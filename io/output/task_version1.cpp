#include "io/output/task_version1.h"

#include <array>
#include <span>
#include <utility>

namespace cosift {
namespace {

FoldResult restore_fold(const SavedState& state) {
  const auto classes = static_cast<int>(state.at("classes").at(0));
  Fit fit{{classes, {}}, state.at("converged").at(0) != 0, converted<Index>(state.at("order"))};
  for (int k = 0; state.contains(fmt::format("part{}", k)); ++k) {
    const std::vector<double>& head = state.at(fmt::format("part{}", k));
    const Calibration calibration{head.at(2), head.at(3)};
    LinearPredictor& part = fit.model.parts.emplace_back(LinearPredictor{
        static_cast<int>(head[0]), head[1], {}, {head.begin() + 4, head.end()}, calibration});
    for (std::span rest(state.at(fmt::format("terms{}", k))); rest.size() >= 5;
         rest = rest.subspan(5)) {
      part.terms.push_back({static_cast<Index>(rest[0]), rest[1], rest[2], rest[3], rest[4]});
    }
  }
  return {std::move(fit), {classes, state.at("held_out")}, state.at("panel_hits")};
}

Metrics restore_metrics(const SavedState& state, const std::string& prefix) {
  Metrics metrics;
  for (const auto& [name, values] : state) {
    if (name.starts_with(prefix)) metrics[name.substr(prefix.size())] = values.at(0);
  }
  return metrics;
}

Selection restore_selection(SavedState state) {
  const auto take = [&](const char* name) {
    std::vector<double> values = std::move(state.at(name));
    state.erase(name);
    return values;
  };
  Selection selection{{converted<Index>(take("order")),
                       take("scores"),
                       take("converged").at(0) != 0,
                       {},
                       take("plane")},
                      converted<int>(take("plane_labels")),
                      converted<Index>(take("sizes"))};
  const std::array columns{take("accuracy"), take("deviation"), take("best"), take("nmi")};
  for (std::size_t k = 0; k < selection.sizes.size(); ++k)
    selection.curve.push_back(
        {columns[0].at(k), columns[1].at(k), columns[2].at(k), columns[3].at(k)});
  selection.ranking.series = std::move(state);
  return selection;
}

}  // namespace

TaskValue task_value_of_version1(const std::string& task, const SavedState& state) {
  if (state.empty()) return {};
  if (task == "fit") return restore_fold(state).fit;
  if (state.contains("plane")) return restore_selection(state);
  if (state.contains("top")) {
    return ScoredTrial{restore_metrics(state, "metric."), state.at("converged").at(0) != 0,
                       converted<Index>(state.at("top")), state.at("scores")};
  }
  if (!state.contains("held_out")) return restore_metrics(state, "");
  if (!task.starts_with("setting")) return restore_fold(state);
  return NestedFold{restore_fold(state), restore_metrics(state, "inner.")};
}

}  // namespace cosift
