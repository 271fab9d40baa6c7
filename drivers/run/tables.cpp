#include "drivers/run/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "drivers/cli/console.h"

namespace cosift {

Names prediction_header(const Names& classes, const Names& more) {
  Names header{"sample", "predicted"};
  for (const std::string& name : classes) header.push_back("p_" + name);
  header.insert(header.end(), more.begin(), more.end());
  return header;
}

TsvWriter& add_prediction(TsvWriter& table, const std::string& sample_name, const Names& classes,
                          const ClassTable& log_probabilities, Index sample) {
  table.add(sample_name).add(classes[log_probabilities.best(sample)]);
  for (const double value : log_probabilities.of(sample)) table.add(std::exp(value));
  return table;
}

std::string metrics_table(const std::vector<std::pair<std::string, Metrics>>& rows) {
  std::vector<Names> table{{"method"}};
  for (const auto& [name, metrics] : rows) table.push_back({name});
  for (const std::string metric :
       {"accuracy", "balanced_accuracy", "auc", "log_loss", "stability", "selected"}) {
    if (std::ranges::none_of(rows, [&](const auto& row) { return row.second.contains(metric); })) {
      continue;
    }
    table[0].push_back(metric);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const Metrics& metrics = rows[r].second;
      table[r + 1].push_back(metrics.contains(metric) ? fmt::format("{:.{}f}", metrics.at(metric),
                                                                    metric == "selected" ? 1 : 3)
                                                      : "-");
    }
  }
  return aligned_table(table);
}

}  // namespace cosift
