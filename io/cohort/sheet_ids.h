#pragma once

#include <string>

#include "io/names/sample_match.h"
#include "io/text/table_head.h"

namespace cosift {

/// Where a sheet has its samples' IDs, and how they match those of a matrix.
struct SheetIds {
  Index column = 0;
  SampleMatch match = {};

  /// Of the `candidates`, the column that matches most samples, or a rival with a better title.
  /// Refuses if none matches, or if one with as good a claim pairs them otherwise.
  static SheetIds find(const TextTable& table, const Indices& candidates, const Names& samples,
                       const std::string& file, const std::string& matrix_file);
};

/// The values of the columns that look like IDs, for use before the matrix's names are known.
Names likely_ids(const TextTable& table);

/// Whether the header, or a row near it, holds the samples' IDs.
bool has_ids_across(const TextTable& table, const Names& samples);

}  // namespace cosift
