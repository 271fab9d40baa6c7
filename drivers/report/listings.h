#pragma once

#include <string>
#include <vector>

#include "drivers/report/reported_run.h"
#include "io/output/summary.h"
#include "io/output/table.h"

namespace cosift {

/// A table as the page holds it.
struct Listing {
  ListedKind kind;
  std::vector<Explained> columns;
  std::vector<Explained> terms;  ///< For its help: its columns, or the metrics of its rows.
  std::vector<std::vector<Cell>> first_rows;  ///< For a viewer that runs no script.
  Index rows = 0;                             ///< In `data`.
  std::string data;                           ///< Packed.
  std::string cut;  ///< Sentences on the rows that it lacks, and where they are.
};

/// A run's tables, cut evenly as far as is needed to keep their data within `bytes`.
std::vector<Listing> listings_of(const Summary& summary, const ReportedRun& run, Index bytes);

}  // namespace cosift
