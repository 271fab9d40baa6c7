#pragma once

#include <map>
#include <string>

#include "drivers/results/record.h"
#include "engine/cohort/cohort.h"
#include "io/output/table.h"

namespace cosift {

/// Keeps the names that the labels are made of.
void record_covariate_names(Record& record, const Cohort& cohort);

/// A run's methods in plain words, such as "genes and age" against "age alone".
struct MethodLabels {
  std::map<std::string, std::string> labels = {};  ///< Of those that differ from their names.

  static MethodLabels of(const Tables& tables);

  static bool suit(const std::string& column) { return column == "method" || column == "model"; }

  std::string operator()(const std::string& method) const {
    return labels.contains(method) ? labels.at(method) : method;
  }
};

}  // namespace cosift
