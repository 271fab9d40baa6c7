#pragma once

#include <string>

#include "drivers/run/console.h"
#include "engine/cohort/cohort.h"
#include "engine/models/method.h"
#include "io/cohort/transform.h"
#include "io/output/staging.h"
#include "io/output/summary.h"
#include "io/output/table.h"

namespace cosift {

/// Where a result is set down, on the root: the summary, the report's tables, the folder's files
/// and the console.
struct Record {
  Summary& summary;
  ResultFiles& folder;
  Console& console;
  Tables tables = {};
  const Cohort* described = nullptr;  ///< What describe_data was given, if it was called.
  Index genes_read = 0;
  Transform transform = Transform::none;
  double target_total = 0;
  Names choices = {};  ///< Sentences for the methods paragraph, on values that no option shows.

  /// A table of run.h5, which is made with this header if it is new.
  Table& table(const std::string& name, const Names& header);

  /// The table of the genes that `enrich` takes from a run: method, class, feature and weight. It
  /// also notes that `method` ran, should that choose none.
  Table& chosen_genes(const std::string& method);

  /// `features` is the number of genes that the run read.
  void describe_data(const Cohort& cohort, Index features);
  /// The transform as it was settled.
  void describe_transform(Transform settled, double total);

  /// Adds a threshold that holds for all samples to an entry, and to the choices.
  void note_threshold(ResultEntry& entry, double threshold);

  /// Adds to the result in words, for the console and the report.
  void conclude(const std::string& sentence);
};

/// A setting's entry for a summary.
ResultEntry entry_for(const Setting& setting, bool converged, const Metrics& metrics);

/// Adds a method's own figures to it.
void add_figures(ResultEntry& entry, const Metrics& figures);

}  // namespace cosift
