#include "drivers/results/sweep_table.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <variant>

namespace cosift {

void note_failures(Grid& grid, std::span<const TaskResult> results, Index tasks_a_trial,
                   Console& console) {
  Names failures;
  for (Trial& trial : grid.trials) {
    for (const TaskResult& result : results.first(tasks_a_trial)) {
      if (trial.failure.empty()) trial.failure = result.failure;
    }
    results = results.subspan(tasks_a_trial);
    if (!trial.failure.empty())
      failures.push_back(fmt::format("{}: {}", grid.describe(trial), trial.failure));
  }
  if (failures.size() == grid.trials.size())
    throw input_error("every setting failed. The first was {}", failures[0]);
  if (!failures.empty())
    console.warn(fmt::format("{} failed; sweep.tsv says why. The first was {}",
                             counted(std::ssize(failures), "setting"), failures[0]));
}

Index best_trial(const Grid& grid, const std::vector<Metrics>& metrics, const std::string& metric) {
  constexpr double rounding = 1e-7;
  Indices best =
      where(std::ssize(metrics), [&](Index k) { return grid.trials[k].failure.empty(); });
  for (const std::string& name : {metric, std::string("log_loss")}) {
    const auto merit = [&](Index k) {
      return metrics[k].contains(name) ? (is_loss(name) ? -1 : 1) * metrics[k].at(name) : 0;
    };
    const double bar = merit(std::ranges::max(best, {}, merit)) - rounding;
    std::erase_if(best, [&](Index k) { return merit(k) < bar; });
  }
  return best.front();
}

void write_sweep(Study& study, ResultFolder& folder, const Grid& grid,
                 const std::vector<TrialOutcome>& outcomes, const std::string& metric) {
  constexpr Index most_drawn = 2500;
  RunRecord& record = study.record();
  Names metrics;
  for (const TrialOutcome& outcome : outcomes) {
    for (const auto& [name, value] : outcome.metrics) metrics.push_back(name);
    metrics = distinct(metrics);
  }
  Table& table =
      record.table("sweep", concatenated(concatenated(concatenated({"method"}, grid.axes), metrics),
                                         {"converged", "error"}));
  for (Index k = 0; k < std::ssize(outcomes); ++k) {
    const Trial& trial = grid.trials[k];
    const auto& [values, converged] = outcomes[k];
    const std::string& method = trial.setting.method->name;
    const bool failed = !trial.failure.empty();
    Json params = params_json(trial.setting.params);
    if (trial.top) params["top"] = *trial.top;
    Json& result = record.add_result(method, params, converged, values);
    if (failed) result.update({{"converged", false}, {"error", trial.failure}});
    std::vector<Cell> row{method};
    for (const std::string& axis : grid.axes) row.push_back(trial.value_of(axis));
    for (const std::string& name : metrics)
      row.emplace_back(values.contains(name) ? values.at(name) : NAN);
    table.add_row(concatenated(row, {converged && !failed ? "true" : "false", trial.failure}));
    if (failed || !values.contains(metric) || k >= most_drawn) continue;
    const Grid rest{Names(grid.axes.begin(), grid.axes.end() - 1), {}};
    const Cell last = trial.value_of(grid.axes.back());
    record.table("sweep_map", {"row", "axis", "column", "metric", "value"})
        .add(rest.describe(trial), grid.axes.back(),
             std::holds_alternative<double>(last) ? fmt::format("{:.4g}", std::get<double>(last))
                                                  : cell_text(last),
             metric, values.at(metric));
  }
  table.write_tsv(folder.file("sweep.tsv"));
}

}  // namespace cosift
