#pragma once

#include <string>

#include "io/input/source.h"
#include "io/text/table_head.h"

namespace cosift {

/// A table of annotations by sample ID, or a CLS file of classes by position.
class SampleSheet {
 public:
  /// Without `id_column`, the IDs are in whichever column matches the matrix best.
  SampleSheet(std::string file, std::string id_column);

  /// Adds what the sheet says about the matrix's layout.
  void inform(ReadOptions& options) const;

  /// Adds the sheet's columns to `source`, in place of any with the same name, and notes what
  /// matched. Refuses a sheet that matches nothing.
  void join(Source& source, const Names& samples, const std::string& matrix_file) const;

 private:
  Index choose_id_column(const Names& samples, const std::string& matrix_file) const;
  Indices rows_of(const Names& samples, Index id_column) const;

  std::string file_;
  std::string id_column_;
  TextTable table_;
  bool by_position_ = false;
};

}  // namespace cosift
