#include "io/cohort/repeated_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/names/name_index.h"

namespace cosift {

RepeatedRows::RepeatedRows(const Names& ids, const Indices& used_rows) : ids_(ids) {
  std::vector<bool> is_used(ids.size());
  for (const Index row : used_rows) {
    if (row >= 0) is_used[row] = true;
  }
  const Indices first_rows = NameIndex(ids).first_places();
  later_ = where(std::ssize(ids), [&](Index row) {
    return first_rows[row] >= 0 && first_rows[row] != row && is_used[first_rows[row]];
  });
  first_ = pick(first_rows, later_);
}

TextTable RepeatedRows::merged(const TextTable& table, const Names& in_use,
                               const MissingMarks& marks, const std::string& file,
                               Names& notes) const {
  TextTable result;
  Names filled;
  Names left_out;
  std::string conflict;
  bool has_annotations = false;
  for (Index c = 0; c < std::ssize(table.header); ++c) {
    const std::string& title = table.header[c];
    if (title.empty()) continue;
    Names values = table.columns[c];
    Names known = marks.known_values(Annotation::of(title, values));
    bool had_gaps = false;
    Index k = 0;
    for (; k < count(); ++k) {
      std::string& first = known[first_[k]];
      const std::string& later = known[later_[k]];
      if (later.empty() || later == first) continue;
      if (!first.empty()) break;
      values[first_[k]] = first = later;
      had_gaps = true;
    }
    const auto names_it = [&](const std::string& name) {
      return find_name(table.header, name) == c;
    };
    if (k == count()) {
      if (had_gaps) filled.push_back(title);
      result.header.push_back(title);
      result.columns.push_back(std::move(values));
      has_annotations = has_annotations || &table.columns[c] != &ids_;
      continue;
    }
    conflict = fmt::format(
        "'{}' has different rows for the sample '{}': its '{}' is both '{}' and '{}'. Keep one.",
        file, ids_[first_[k]], title, known[first_[k]], known[later_[k]]);
    if (std::ranges::any_of(in_use, names_it)) throw input_error("{}", conflict);
    left_out.push_back(title);
  }
  if (!has_annotations && !left_out.empty()) throw input_error("{}", conflict);
  std::string note = fmt::format("{} has several rows for {}.", file,
                                 counted(std::ssize(distinct(first_)), "sample"));
  if (!filled.empty())
    note += fmt::format(" Gaps in one row were filled from another in: {}.", list_names(filled));
  if (!left_out.empty())
    note += fmt::format(" Left out the columns in which they differ: {}.", list_names(left_out));
  notes.push_back(note);
  return result;
}

}  // namespace cosift
