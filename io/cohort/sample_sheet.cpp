#include "io/cohort/sample_sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/cohort/joined_files.h"
#include "io/cohort/repeated_rows.h"
#include "io/cohort/sheet_ids.h"
#include "io/formats/cls_file.h"
#include "io/formats/open_source.h"
#include "io/formats/preamble.h"
#include "io/source/labels.h"
#include "io/text/digit_groups.h"
#include "io/text/spelling.h"

namespace cosift {

namespace {

TextTable annotations_of(const std::string& file) {
  const Source source = open_source(file, {.needs_values = false});
  TextTable table{{""}, {source.sample_names.values()}};
  for (const Annotation& column : source.sample_columns) {
    table.header.push_back(column.name);
    table.columns.push_back(column.values());
  }
  return table;
}

void drop_replaced(Source& source, const Names& titles, const std::string& file) {
  Names replaced;
  std::erase_if(source.sample_columns, [&](const Annotation& own) {
    if (std::ranges::count(titles, own.name) == 0) return false;
    replaced.push_back(own.name);
    return true;
  });
  if (!replaced.empty()) {
    source.notes.push_back(fmt::format("Columns of {} that replace the matrix's own: {}.", file,
                                       list_names(replaced)));
  }
}

// In place of the matrix's own annotations of the same names. `as_read` is the table before it was
// turned or merged.
void add_columns(const TextTable& table, const TextTable& as_read, const Indices& rows,
                 const std::string& file, Source& source) {
  drop_replaced(source, table.header, file);
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    if (table.header[c].empty()) continue;
    const Names column = with_plain_numbers(table.columns[c], as_read.has_decimal_commas);
    Names values;
    values.reserve(rows.size());
    for (const Index row : rows) values.push_back(row == SampleMatch::none ? "" : column[row]);
    source.sample_columns.push_back(Annotation::of(table.header[c], std::move(values)));
    source.sample_columns.back().is_categorical =
        std::ranges::count(as_read.categorical, table.header[c]) > 0;
  }
}

void report(const SampleMatch& match, const std::string& title, const Names& samples,
            const std::string& file, Index unused_rows, Source& source) {
  source.notes.push_back(fmt::format(
      "{} matched {} of {} by its {}; {} of its rows matched none.", file, match.matched,
      counted(std::ssize(samples), "sample"),
      title.empty() ? "unnamed column" : fmt::format("column '{}'", title), unused_rows));
  source.notes = concatenated(source.notes, match.notes);
  source.warnings = concatenated(source.warnings, match.warnings);
  const Names absent =
      pick(samples,
           where(std::ssize(samples), [&](Index i) { return match.rows[i] == SampleMatch::none; }));
  if (absent.empty()) return;
  std::string warning = fmt::format("'{}' has no row for {}: {}.", file,
                                    counted(std::ssize(absent), "sample"), list_names(absent, 5));
  if (match.ambiguous > 0) {
    warning += fmt::format(
        " For {} of them no ID matches one to one: {}. Give each a row under its exact name.",
        match.ambiguous, match.ambiguity);
  }
  source.warnings.push_back(warning);
}

}  // namespace

SampleSheet::SampleSheet(std::string file, std::string id_column, Names in_use, MissingMarks marks)
    : file_(std::move(file)),
      id_column_(std::move(id_column)),
      in_use_(std::move(in_use)),
      marks_(std::move(marks)) {
  if (std::optional<ClsFile> cls = ClsFile::read(file_)) {
    by_position_ = true;
    table_ = std::move(cls->table);
    notes_ = std::move(cls->notes);
    warnings_ = std::move(cls->warnings);
    return;
  }
  const bool is_table = !format_annotates_samples(file_);
  table_ = is_table ? TextTable::read(file_, /*keeps_marks=*/true) : annotations_of(file_);
  table_.header = normalised(std::move(table_.header));
  for (Names& column : table_.columns) column = normalised(std::move(column));
  const Names wanted = id_column_.empty() ? in_use_ : concatenated(in_use_, {id_column_});
  const Names titles(table_.header.begin() + 1, table_.header.end());
  const auto is_title = [&](const std::string& name) {
    return find_name(titles, name).has_value();
  };
  if (!is_table || std::ranges::any_of(wanted, is_title)) return;
  const Names& first = table_.columns[0];
  // A class that was given in place of its column is there more than once.
  may_be_turned_ = std::ranges::none_of(wanted, [&](const std::string& name) {
    const std::optional<Index> row = find_name(first, name);
    return row && std::ranges::count(first, first[*row]) == 1;
  });
  if (!may_be_turned_) table_ = transposed(table_, notes_);
}

TextTable SampleSheet::transposed(const TextTable& table, Names& notes) const {
  notes.push_back(fmt::format("{} has its samples in columns, and was read turned round.", file_));
  TextTable other{concatenated({table.header[0]}, table.columns[0]), {}, table.has_decimal_commas};
  other.columns.resize(other.header.size());
  for (std::size_t c = 1; c < table.header.size(); ++c) {
    other.columns[0].push_back(table.header[c]);
    for (std::size_t r = 0; r < table.columns[c].size(); ++r)
      other.columns[r + 1].push_back(table.columns[c][r]);
  }
  return other;
}

void SampleSheet::inform(ReadOptions& options) const {
  std::erase_if(options.sample_columns, [&](const std::string& name) {
    return find_name(table_.header, name).has_value();
  });
  if (by_position_) {
    options.sample_count = std::ssize(table_.columns[0]);
    return;
  }
  Names ids = likely_ids(table_);
  if (const auto named = find_name(table_.header, id_column_); named && !id_column_.empty())
    ids = concatenated(std::move(ids), table_.columns[*named]);
  if (may_be_turned_ && table_.header.size() > table_.columns[0].size())
    ids.insert(ids.end(), table_.header.begin() + 1, table_.header.end());
  std::erase(ids, "");
  options.known_samples = concatenated(std::move(options.known_samples), ids);
}

void SampleSheet::tell_apart(const Names& samples, const Names& files) {
  const std::optional<Index> column = find_name(table_.header, file_annotation);
  if (!column) return;
  const std::unordered_set<std::string_view> known(samples.begin(), samples.end());
  std::unordered_map<std::string, std::string> spellings;
  for (const std::string& file : files) spellings[file.substr(0, file.find('.'))] = file;
  // A name without its ending counts only if it tells the files apart.
  if (spellings.size() < files.size()) spellings.clear();
  for (const std::string& file : files) spellings[file] = file;
  // Other columns may hold numbers that some samples have for names, so only the best is changed.
  std::pair<Index, Names> best;
  Index most = 0;
  for (Index c = 0; c < std::ssize(table_.columns); ++c) {
    Names ids = table_.columns[c];
    for (std::size_t r = 0; r < ids.size(); ++r) {
      const auto file = spellings.find(table_.columns[*column][r]);
      if (file != spellings.end() && known.contains(name_in_file(file->second, ids[r])))
        ids[r] = name_in_file(file->second, ids[r]);
    }
    const Index matches = std::ranges::count_if(
        distinct(ids), [&](const std::string& id) { return known.contains(id); });
    if (matches <= most || (!id_column_.empty() && find_name(table_.header, id_column_) != c))
      continue;
    most = matches;
    best = {c, std::move(ids)};
  }
  // With one row for each file, the sheet describes the files.
  if (most > 0 && !repeated_names(table_.columns[*column]).empty())
    table_.columns[best.first] = std::move(best.second);
}

void SampleSheet::join(Source& source, const Names& samples, const Names& keys,
                       const std::string& matrix_file) const {
  try {
    Source joined = source;
    join_samples(joined, samples, matrix_file);
    source = std::move(joined);
  } catch (const Error&) {
    if (by_position_ || std::ranges::none_of(keys, [&](const std::string& key) {
          return join_by_key(source, key, matrix_file);
        }))
      throw;
  }
}

bool SampleSheet::join_by_key(Source& source, const std::string& key,
                              const std::string& matrix_file) const {
  const std::optional<Index> own = find_name(names_of(source.sample_columns), key);
  if (!own) return false;
  const Annotation column = source.sample_columns[*own];
  const auto levels =
      std::make_shared<const Labels>(Labels::from_values(marks_.known_values(column)));
  Source joined;
  try {
    join_samples(joined, levels->classes, matrix_file);
  } catch (const Error&) {
    return false;
  }
  source.notes.push_back(fmt::format(
      "{} lists the values of '{}', and each sample gets the row of its own.", file_, column.name));
  source.notes = concatenated(source.notes, joined.notes);
  source.warnings = concatenated(source.warnings, joined.warnings);
  std::erase_if(joined.sample_columns,
                [&](const Annotation& added) { return find_name({key}, added.name).has_value(); });
  drop_replaced(source, names_of(joined.sample_columns), file_);
  for (Annotation& added : joined.sample_columns) {
    added.values = [levels, of_level = added.values()] {
      Names values;
      for (const int code : levels->codes)
        values.push_back(code == Labels::none ? "" : of_level[code]);
      return values;
    };
    source.sample_columns.push_back(std::move(added));
  }
  return true;
}

void SampleSheet::join_samples(Source& source, const Names& samples,
                               const std::string& matrix_file) const {
  source.notes = concatenated(source.notes, notes_);
  source.warnings = concatenated(source.warnings, warnings_);
  if (by_position_) {
    join_by_position(source, samples, matrix_file);
    return;
  }
  if (const Names repeated = repeated_names(samples); !repeated.empty()) {
    throw input_error(
        "'{}' repeats the sample IDs {}, so '{}' cannot be joined to it. Make them unique.",
        matrix_file, list_names(repeated, 5), file_);
  }
  if (may_be_turned_ && has_ids_across(table_, samples)) {
    join_by_id(transposed(table_, source.notes), source, samples, matrix_file);
  } else {
    join_by_id(table_, source, samples, matrix_file);
  }
}

void SampleSheet::join_by_position(Source& source, const Names& samples,
                                   const std::string& matrix_file) const {
  const Index height = std::ssize(table_.columns[0]);
  if (height != std::ssize(samples)) {
    throw input_error(
        "'{}' has {} and '{}' has {}. A CLS file needs one for each sample, in order.", file_,
        counted(height, "label"), matrix_file, counted(std::ssize(samples), "sample"));
  }
  for (const std::string& title : table_.header) {
    source.notes.push_back(fmt::format("{} gave its {} by position, as the column '{}'.", file_,
                                       counted(height, "label"), title));
  }
  add_columns(table_, table_, sequence(height), file_, source);
}

void SampleSheet::join_by_id(const TextTable& table, Source& source, const Names& samples,
                             const std::string& matrix_file) const {
  const Indices candidates = id_column_.empty()
                                 ? sequence(std::ssize(table.header))
                                 : Indices{require_name(table.header, id_column_, "column", file_)};
  const SheetIds ids = SheetIds::find(table, candidates, samples, file_, matrix_file);
  const std::string& title = table.header[ids.column];
  const Index titled_sample = std::ranges::find(samples, title) - samples.begin();
  if (!title.empty() && titled_sample < std::ssize(samples) &&
      ids.match.rows[titled_sample] == SampleMatch::none) {
    throw input_error(
        "'{}' has no header: its first row is that of the sample '{}'. Put the columns' names "
        "above "
        "it.",
        file_, title);
  }
  const RepeatedRows repeats(table.columns[ids.column], ids.match.rows);
  report(ids.match, title, samples, file_,
         std::ssize(table.columns[0]) - ids.match.matched - repeats.count(), source);
  if (repeats.count() == 0) {
    add_columns(table, table_, ids.match.rows, file_, source);
  } else {
    add_columns(repeats.merged(table, in_use_, marks_, file_, source.notes), table_, ids.match.rows,
                file_, source);
  }
}

}  // namespace cosift
