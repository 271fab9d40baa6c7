#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/base/text.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// Named columns of numbers. One called "class" holds parts of the model, and one called "feature"
/// columns of the input; they are written out as names.
struct NumberTable {
  Names header;
  std::vector<double> values = {};  ///< Row after row.

  Index rows() const { return std::ssize(values) / std::ssize(header); }
  void add(const std::vector<double>& row) { values.insert(values.end(), row.begin(), row.end()); }
  std::vector<double> column(const std::string& name) const;
};

using NumberTables = std::map<std::string, NumberTable>;

/// What a method that predicts learned, as the root has it. The model is the same on all ranks.
struct Fit {
  LinearModel model;
  bool converged = true;
  Indices order = {};  ///< The selected features, best first. fit_model fills it in.
  /// The method's own, for the summary. A cross-validation gives the middle fold's.
  std::map<std::string, double> figures = {};
  /// The method's own, each written as NAME.tsv. One called "features" instead gives the rows of
  /// features.tsv, and more columns for it. drivers/results/method_tables.cpp lists the few other
  /// names that are taken.
  NumberTables tables = {};
  std::string not_found = {};  ///< What it looked for in vain, if anything, such as "signal".

  /// Empty if there is no such table.
  std::vector<double> column(const std::string& table, const std::string& name) const;
  /// Adds the tables of one part of the model, with its number as their "class".
  void add_tables(Index part, const NumberTables& of_part);
};

}  // namespace cosift
