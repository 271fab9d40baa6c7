#include "io/input/sample_sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/base/error.h"

namespace cosift {

namespace {

constexpr Index unmatched = -1;

Names words_of(std::string line) {
  std::ranges::replace(line, '\t', ' ');
  return split_fields(line, ' ');
}

bool is_cls(const std::string& file) {
  Names first = Lines(file).peek(10);
  std::erase_if(first, [](const std::string& line) { return trim(line).empty(); });
  if (first.size() < 2) return false;
  const Names sizes = words_of(first[0]);
  return sizes.size() == 3 && std::ranges::all_of(sizes, is_number) &&
         trim(first[1]).starts_with('#');
}

// Labels are the classes' names, their numbers from 0, or any words in order of first appearance.
Names read_cls(const std::string& file) {
  Lines lines(file);
  std::vector<Names> rows;
  while (const auto line = lines.next()) {
    std::string text = lines.text(*line);
    if (text.starts_with('#')) text.erase(0, 1);
    if (!text.empty()) rows.push_back(words_of(text));
  }
  rows.resize(std::max<std::size_t>(rows.size(), 2));
  const Names& classes = rows[1];
  Names labels;
  for (const Names& row : std::span(rows).subspan(2))
    labels.insert(labels.end(), row.begin(), row.end());
  Names seen;
  for (const std::string& label : labels) {
    if (seen.size() <= classes.size() && std::ranges::count(seen, label) == 0)
      seen.push_back(label);
  }
  if (parse_number(rows[0].at(0)) != real(labels.size()) || seen.size() > classes.size()) {
    throw input_error(
        "'{}' claims {} samples of {} on its first lines, and lists {} labels ({}). Correct one or "
        "the other.",
        file, rows[0][0], list_names(classes), labels.size(), list_names(seen));
  }
  Names numbers;
  for (std::size_t c = 0; c < classes.size(); ++c) numbers.push_back(std::to_string(c));
  const auto covers = [&](const Names& names) {
    return std::ranges::all_of(
        seen, [&](const std::string& label) { return std::ranges::count(names, label) > 0; });
  };
  const Names& spelling = covers(classes) ? classes : covers(numbers) ? numbers : seen;
  for (std::string& label : labels)
    label = classes[std::ranges::find(spelling, label) - spelling.begin()];
  return labels;
}

}  // namespace

SampleSheet::SampleSheet(std::string file, std::string id_column)
    : file_(std::move(file)), id_column_(std::move(id_column)), by_position_(is_cls(file_)) {
  table_ = by_position_ ? TextTable{{"label"}, {read_cls(file_)}} : TextTable::read(file_);
}

void SampleSheet::inform(ReadOptions& options) const {
  std::erase_if(options.sample_columns, [&](const std::string& name) {
    return find_name(table_.header, name).has_value();
  });
  if (by_position_) {
    options.sample_count = std::ssize(table_.columns[0]);
    return;
  }
  for (const Names& column : table_.columns) {
    // Only a column of mostly distinct values can hold IDs.
    const Names values = distinct(column);
    const bool is_measurement =
        &column != table_.columns.data() && std::ranges::all_of(values, is_number);
    if (2 * values.size() > column.size() && !is_measurement) {
      options.known_samples.insert(options.known_samples.end(), values.begin(), values.end());
    }
  }
}

Indices SampleSheet::rows_of(const Names& samples, Index id_column) const {
  const Names& ids = table_.columns[id_column];
  std::unordered_map<std::string_view, Index> row_of;
  for (Index row = 0; row < std::ssize(ids); ++row) {
    if (!ids[row].empty()) row_of.emplace(ids[row], row);
  }
  Indices rows;
  for (const std::string& sample : samples)
    rows.push_back(row_of.contains(sample) ? row_of.at(sample) : unmatched);
  return rows;
}

Index SampleSheet::choose_id_column(const Names& samples, const std::string& matrix_file) const {
  const Indices candidates =
      id_column_.empty() ? sequence(std::ssize(table_.header))
                         : Indices{require_name(table_.header, id_column_, "column", file_)};
  Indices misses;
  for (const Index c : candidates)
    misses.push_back(std::ranges::count(rows_of(samples, c), unmatched));
  const Index fewest = std::ranges::min(misses);
  const Indices best =
      pick(candidates, where(std::ssize(misses), [&](Index k) { return misses[k] == fewest; }));
  if (fewest == std::ssize(samples)) {
    const Index likely = std::ranges::max(
        candidates, {}, [&](Index c) { return distinct(table_.columns[c]).size(); });
    throw input_error(
        "no ID in '{}' matches a sample of '{}'. The sheet has {}; the matrix has {}. Make the IDs "
        "the same in both.",
        file_, matrix_file, list_names(table_.columns[likely], 3), list_names(samples, 3));
  }
  for (const Index other : best) {
    if (rows_of(samples, other) == rows_of(samples, best[0])) continue;
    throw input_error(
        "the columns '{}' and '{}' of '{}' both match the samples, in different ways. Choose one "
        "with --id-column.",
        table_.header[best[0]], table_.header[other], file_);
  }
  return best[0];
}

void SampleSheet::join(Source& source, const Names& samples, const std::string& matrix_file) const {
  const Index height = std::ssize(table_.columns[0]);
  Indices rows = sequence(height);
  if (by_position_) {
    if (height != std::ssize(samples)) {
      throw input_error(
          "'{}' has {} and '{}' has {}. A CLS file needs one for each sample, in order.", file_,
          counted(height, "label"), matrix_file, counted(std::ssize(samples), "sample"));
    }
    source.notes.push_back(fmt::format("{} gave its {} by position, as the column 'label'.", file_,
                                       counted(height, "label")));
  } else {
    if (const Names repeated = repeated_names(samples); !repeated.empty()) {
      throw input_error(
          "'{}' repeats the sample IDs {}, so '{}' cannot be joined to it. Make them unique.",
          matrix_file, list_names(repeated, 5), file_);
    }
    const Index id_column = choose_id_column(samples, matrix_file);
    const Names& ids = table_.columns[id_column];
    const Indices first_rows = rows_of(ids, id_column);
    rows = rows_of(samples, id_column);
    const Indices used = distinct(rows);
    for (const Index row : where(height, [&](Index r) {
           return !ids[r].empty() && std::ranges::binary_search(used, first_rows[r]);
         })) {
      if (std::ranges::all_of(table_.columns, [&](const Names& column) {
            return column[row] == column[first_rows[row]];
          }))
        continue;
      throw input_error("'{}' has different rows for the sample '{}'. Keep one.", file_, ids[row]);
    }
    const Names absent =
        pick(samples, where(std::ssize(rows), [&](Index i) { return rows[i] == unmatched; }));
    const Index matched = std::ssize(samples) - std::ssize(absent);
    const std::string& title = table_.header[id_column];
    source.notes.push_back(fmt::format(
        "{} matched {} of {} by its {}; {} of its rows matched none.", file_, matched,
        counted(std::ssize(samples), "sample"),
        title.empty() ? "unnamed column" : fmt::format("column '{}'", title), height - matched));
    if (!absent.empty())
      source.warnings.push_back(fmt::format("'{}' has no row for {}: {}.", file_,
                                            counted(std::ssize(absent), "sample"),
                                            list_names(absent, 5)));
  }
  std::erase_if(source.sample_columns, [&](const Annotation& own) {
    return std::ranges::count(table_.header, own.name) > 0;
  });
  for (std::size_t c = 0; c < table_.header.size(); ++c) {
    Names values;
    for (const Index row : rows) values.push_back(row == unmatched ? "" : table_.columns[c][row]);
    if (!table_.header[c].empty())
      source.sample_columns.push_back(Annotation::of(table_.header[c], std::move(values)));
  }
}

}  // namespace cosift
