#include "io/text/table_head.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "engine/base/error.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

constexpr Index lines_examined = 300;

bool is_comment(const Names& row) {
  return !row.empty() && (row[0].starts_with('#') || row[0].starts_with('!'));
}

// Lines that describe the header above them: QIIME 2's #q2:types, and Perseus's #!{Type}.
bool is_directive(std::string_view first_field) {
  return trim(first_field).starts_with("#q2:") || first_field.starts_with("#!{");
}

Index filled(const Names& row) {
  return std::ssize(row) - std::ranges::count(row, "");
}

// The first lines as one delimiter splits them.
struct Reading {
  char delimiter;
  std::vector<Names> rows = {};
  Index width = 0;     // The most common number of fields.
  Index agreeing = 0;  // Rows of about that width.
  Index numbers = 0;

  static Reading of(const Names& lines, char delimiter) {
    Reading reading{delimiter};
    std::map<Index, Index> rows_of_width;
    for (const std::string& line : lines) {
      const bool splits = line.find(delimiter) != std::string::npos;
      const Names& row = reading.rows.emplace_back(splits ? split_fields(line, delimiter)
                                                          : Names{std::string(trim(line))});
      if (filled(row) == 0 || is_comment(row) || row.size() < 2) continue;
      ++rows_of_width[std::ssize(row)];
      reading.numbers += std::ranges::count_if(first_of(row, 50), is_number);
    }
    Index most = 0;
    for (const auto& [width, count] : rows_of_width) {
      if (count >= most) std::tie(reading.width, most) = std::pair(width, count);
    }
    reading.agreeing = most + rows_of_width[reading.width - 1];
    return reading;
  }

  // A title has few cells, or is a phrase with a comma in it.
  bool may_be_header(const Names& row, const std::string& line) const {
    const bool short_phrase = std::ssize(row) < width && line.find(", ") != std::string::npos &&
                              delimiter == ',' && width < 5;
    const bool lone_title = filled(row) == 1 && !row[0].empty() &&
                            (std::ssize(row) >= width || line.find(' ') != std::string::npos);
    return filled(row) > 0 && std::ssize(row) >= width - 1 && !short_phrase && !lone_title &&
           (width < 5 || filled(row) > 2 || filled(row) * 2 >= filled(rows.back()));
  }
};

Reading best_reading(const Names& lines, const std::string& file) {
  Reading best = Reading::of(lines, '\t');
  for (const char delimiter : {';', ','}) {
    Reading other = Reading::of(lines, delimiter);
    if (std::pair(other.agreeing, other.numbers) > std::pair(best.agreeing, best.numbers))
      best = std::move(other);
  }
  if (best.agreeing < 2) {
    if (Reading spaced = Reading::of(lines, ' '); spaced.agreeing > best.agreeing)
      best = std::move(spaced);
  }
  if (best.width < 2) {
    throw input_error(
        "'{}' is not an HDF5 file, and not a table with tabs, commas or semicolons between its "
        "columns. Check the path.",
        file);
  }
  return best;
}

// A header can be written as a comment, as NumPy and QIIME do.
bool is_commented_header(const Reading& reading, const Names& lines, std::size_t k) {
  const Names& row = reading.rows[k];
  if (k + 1 >= lines.size() || filled(row) < 2) return false;
  const Names& next = reading.rows[k + 1];
  if (is_comment(next) && is_directive(next[0])) return true;
  // cBioPortal's first line may look like QIIME's, but has more such lines below it.
  if (word_lists::commented_titles.has(row[0]))
    return !is_comment(next) || filled(next) < filled(row);
  if (is_comment(next) || filled(row) < reading.width) return false;
  const bool alone = k == 0 || std::ssize(reading.rows[k - 1]) != reading.width;
  return (alone && !lines[k].starts_with("# ")) ||
         2 * std::ranges::count_if(next, is_number) > std::ssize(next);
}

}  // namespace

TableHead TableHead::read(Lines& lines) {
  Names first = lines.peek(lines_examined);
  if (!first.empty() && first[0].starts_with("sep=")) first[0].clear();  // Excel's hint.
  const Reading reading = best_reading(first, lines.file());
  std::size_t k = 0;
  for (; k < first.size(); ++k, lines.next()) {
    const Names& row = reading.rows[k];
    if (is_comment(row) ? is_commented_header(reading, first, k)
                        : reading.may_be_header(row, first[k]))
      break;
  }
  Fields fields;
  Records records(lines, reading.delimiter);
  if (k == first.size() || !records.next(fields)) {
    throw input_error(
        "'{}' has no header in its first {} lines. Put the column names above the values.",
        lines.file(), first.size());
  }
  TableHead head{reading.delimiter, {}};
  for (const std::string_view field : fields) head.header.push_back(lines.text(field));
  Names& header = head.header;
  if (is_comment(header)) header[0] = std::string(trim(std::string_view(header[0]).substr(1)));

  // Delimiters at the end of lines make no column.
  std::size_t used = 0;
  for (const Names& row : std::span(reading.rows).subspan(k + 1)) {
    std::size_t size = std::ssize(row) == reading.width && !is_comment(row) ? row.size() : 0;
    while (size > used && row[size - 1].empty()) --size;
    used = std::max(used, size);
  }
  while (header.size() > 1 && header.back().empty() && header.size() >= used) header.pop_back();
  if (header.size() + 1 == used && fields.size() == used) {
    header.emplace_back();
  } else if (header.size() + 1 == used) {
    header.insert(header.begin(), "");
  }
  return head;
}

bool TableHead::check_row(const Lines& lines, Fields& fields, bool may_be_short) const {
  const auto is_blank = [](std::string_view field) { return trim(field).empty(); };
  if (is_directive(fields[0])) return false;
  if (fields[0].starts_with('#') &&
      (fields.size() != header.size() || std::all_of(fields.begin() + 1, fields.end(), is_blank)))
    return false;
  while (fields.size() > header.size() && is_blank(fields.back())) fields.pop_back();
  if (fields.size() > header.size() || (fields.size() < header.size() && !may_be_short)) {
    lines.refuse(
        fmt::format("the row '{:.40}' has {} where the table has {}. Mend the row; a missing value "
                    "is an empty field or NA.",
                    lines.text(fields[0]), counted(std::ssize(fields), "field"), header.size()));
  }
  fields.resize(header.size());
  return true;
}

TextTable TextTable::read(const std::string& file, bool keeps_marks) {
  constexpr Index most_cells = 100'000'000;
  Lines lines(file);
  const TableHead head = TableHead::read(lines);
  TextTable table{head.header, std::vector<Names>(head.header.size()), head.delimiter == ';'};
  Records records(lines, head.delimiter);
  for (Fields fields; records.next(fields);) {
    if (trim(fields[0]) == "#q2:types") {
      for (std::size_t c = 1; c < std::min(fields.size(), head.header.size()); ++c) {
        if (lower_case(trim(fields[c])) == "categorical")
          table.categorical.push_back(head.header[c]);
      }
    }
    if (!head.check_row(lines, fields, /*may_be_short=*/true)) continue;
    if (std::ssize(table.columns[0]) * std::ssize(fields) > most_cells)
      lines.refuse(
          "a table of annotations may have 100 million cells. Keep only the columns that are "
          "needed.");
    for (std::size_t c = 0; c < fields.size(); ++c) {
      const std::string text = lines.text(fields[c]);
      table.columns[c].push_back(!keeps_marks && is_missing(text) ? "" : text);
    }
  }
  return table;
}

}  // namespace cosift
