#pragma once

#include <fstream>
#include <string_view>

#include "engine/base/text.h"
#include "io/output/staging.h"
#include "io/output/table.h"

namespace cosift {

void write_text(const StagedFile& file, std::string_view text);

/// `text` as one TSV field that stays text: quoted if it has a tab, a line break or a quote, and
/// with an apostrophe in front if a spreadsheet would run it as a formula.
std::string tsv_field(std::string_view text);

/// A tab-separated table whose numbers read back exactly.
class TsvWriter {
 public:
  TsvWriter(StagedFile file, const Names& header);

  TsvWriter& add(std::string_view text);
  /// NaN is an empty field.
  TsvWriter& add(double number);
  TsvWriter& add(Index number);
  void end_row();

  /// Makes sure that everything reached the file.
  void finish();

 private:
  TsvWriter& append(std::string_view field);

  StagedFile file_;
  std::ofstream stream_;
  std::string row_;
  std::vector<Cell> cells_;  // Of that row, if the file has a table.
  bool row_is_empty_ = true;
};

}  // namespace cosift
