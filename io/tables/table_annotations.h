#pragma once

#include <string>

#include "io/source/source.h"
#include "io/text/number_table.h"

namespace cosift {

// Which rows and columns of a table hold numbers, but no expression values.

/// Marks those that the options name, and those whose name says so, before the table is read.
/// `first_names` are those of its first rows.
void mark_annotations(TableLayout& layout, const Names& first_names, const ReadOptions& options);

/// Warns of each that was marked by its name alone, and of each that perhaps should have been.
/// `declared` is the layout before any was marked.
void warn_of_doubts(Source& source, const NumberTable& table, const TableLayout& declared,
                    const ReadOptions& options);

/// Sets aside a row or column that is the sum of the others, whatever it is called; features that
/// are named like clinical facts or sums; and, if the samples are in columns, the columns that
/// describe genes, going by their names, their values and the sample sheet together.
void set_aside_by_content(Source& source, const NumberTable& table, const ReadOptions& options,
                          const std::string& file);

/// For a matrix that is no text table: sets aside the features that a table's would be by their
/// names. Those that are surely annotations become the samples', unless ranks hold the rows.
void set_aside_by_name(Source& source, const ReadOptions& options);

}  // namespace cosift
