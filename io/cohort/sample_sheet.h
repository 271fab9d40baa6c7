#pragma once

#include <string>

#include "io/cohort/missing_marks.h"
#include "io/source/source.h"
#include "io/text/table_head.h"

namespace cosift {

/// Annotations by sample ID: a table either way round, or those of a GEO or GCT file. Or a CLS
/// file, which goes by position.
class SampleSheet {
 public:
  /// Without `id_column`, the IDs are in whichever column matches the matrix best. A sample's rows
  /// must agree in the columns that are `in_use`.
  SampleSheet(std::string file, std::string id_column, Names in_use = {}, MissingMarks marks = {});

  /// Adds what the sheet says about the matrix's layout.
  void inform(ReadOptions& options) const;

  /// Adds the sheet's columns to `source`, in place of any with the same name, and notes what
  /// matched. A sheet that lists no samples may list the values of one of the annotations `keys`,
  /// such as the files. Refuses a sheet that matches nothing.
  void join(Source& source, const Names& samples, const Names& keys,
            const std::string& matrix_file) const;

  /// If the sheet has a column `file`, gives the IDs that repeat between `files` the names that
  /// they have among the `samples`.
  void tell_apart(const Names& samples, const Names& files);

 private:
  void join_samples(Source& source, const Names& samples, const std::string& matrix_file) const;
  bool join_by_key(Source& source, const std::string& key, const std::string& matrix_file) const;
  void join_by_position(Source& source, const Names& samples, const std::string& matrix_file) const;
  void join_by_id(const TextTable& table, Source& source, const Names& samples,
                  const std::string& matrix_file) const;
  TextTable transposed(const TextTable& table, Names& notes) const;

  std::string file_;
  std::string id_column_;
  Names in_use_;
  MissingMarks marks_;
  TextTable table_;
  bool by_position_ = false;
  bool may_be_turned_ = false;  // Nothing has shown yet that the samples are in rows.
  Names notes_;
  Names warnings_;
};

}  // namespace cosift
