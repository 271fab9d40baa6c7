#pragma once

#include <string>
#include <vector>

#include "drivers/report/reported_run.h"
#include "io/output/summary.h"

namespace cosift {

/// A table that is made for the page, in text, and what its rows or columns mean.
struct Composed {
  Table table;
  std::vector<Explained> terms;
};

/// A row for each metric, and a column for each method. The metrics of calibration stand apart.
Composed scores_of(const Summary& summary, const ReportedRun& run, bool of_calibration);

/// Each pair of methods that was compared, once and with the better one first.
Composed differences_of(const ReportedRun& run);

struct KeyFigure {
  std::string label;
  std::string value;
  std::string beneath;  ///< Its interval, or what to compare it with.
  std::string meaning;
};

/// The few figures that head the page.
std::vector<KeyFigure> key_figures(const Summary& summary, const ReportedRun& run);

}  // namespace cosift
