#pragma once

#include <string>

#include "io/cohort/missing_marks.h"
#include "io/text/table_head.h"

namespace cosift {

/// The further rows of the samples that a sheet lists more than once.
class RepeatedRows {
 public:
  /// `used_rows` has the first row of each sample, or a negative number. `ids` is a column of the
  /// table, which must outlive this.
  RepeatedRows(const Names& ids, const Indices& used_rows);

  Index count() const { return std::ssize(later_); }

  /// The table with the gaps of each first row filled from the later ones. A column in which a
  /// sample's rows contradict each other is left out, and refused if it is `in_use` or no other
  /// remains.
  TextTable merged(const TextTable& table, const Names& in_use, const MissingMarks& marks,
                   const std::string& file, Names& notes) const;

 private:
  const Names& ids_;
  Indices later_;
  Indices first_;  // For each of those, the sample's first row.
};

}  // namespace cosift
