#pragma once

#include <string>

#include "drivers/report/catalogue.h"
#include "drivers/results/method_labels.h"

namespace cosift {

/// A run's tables, and the words for them.
struct ReportedRun {
  const Tables& tables;
  Catalogue catalogue{tables};
  MethodLabels labels = MethodLabels::of(tables);

  /// Null unless it has rows.
  const Table* find(const std::string& name) const {
    return tables.contains(name) && !tables.at(name).empty() ? &tables.at(name) : nullptr;
  }

  /// Empty unless there are two classes.
  std::string positive_class() const {
    const Table* classes = find("class_names");
    const auto row = classes != nullptr ? find_name(classes->texts("positive"), "1") : std::nullopt;
    return row ? classes->texts("class")[*row] : "";
  }

  /// The one with the best main metric, or else the first; empty if none was scored.
  std::string best_method() const {
    if (const Table* leads = find("leads")) return leads->texts("best")[0];
    const Table* metrics = find("metrics");
    return metrics != nullptr ? metrics->texts("method")[0] : "";
  }
};

}  // namespace cosift
