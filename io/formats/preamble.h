#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/source/source.h"
#include "io/text/number_table.h"

namespace cosift {

/// What a text format says before its table of values.
struct Preamble {
  std::string format;
  TableLayout layout;
  std::optional<SamplesIn> samples_in = SamplesIn::columns;  ///< If the format says.
  std::optional<std::pair<Index, Index>> shape = {};
  /// The annotations of the samples that the table turns out to have.
  std::function<std::vector<Annotation>(const Names& samples)> sample_columns = {};
  Names notes = {};

  /// Tells the format from the first lines, and reads up to and including the table's header.
  static Preamble read(Lines& lines);
};

/// Whether the file is one of GEO's or a GCT 1.3, which describe their samples.
bool format_annotates_samples(const std::string& file);

Preamble geo_series_preamble(Lines& lines);
/// Of a GEO DataSet. Refuses the other kinds of SOFT file.
Preamble geo_soft_preamble(Lines& lines);

/// The layout of a table whose header is the next row, with tabs.
TableLayout layout_under_next_row(Lines& lines, Index text_columns);

}  // namespace cosift
