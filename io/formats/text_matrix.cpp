#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/formats/preamble.h"
#include "io/tables/column_blocks.h"
#include "io/tables/orientation.h"
#include "io/tables/table_annotations.h"
#include "io/tables/table_names.h"
#include "io/text/digit_groups.h"

namespace cosift {

namespace {

std::vector<Annotation> as_annotations(std::span<const NumberTable::Text> texts,
                                       bool decimal_comma) {
  std::vector<Annotation> annotations;
  for (const auto& [name, values] : texts)
    annotations.push_back(Annotation::of(name, with_plain_numbers(values, decimal_comma)));
  return annotations;
}

// What each row and column is, as far as the first rows tell.
TableLayout settled_layout(Lines& lines, Preamble& preamble, const ReadOptions& options,
                           Names& warnings) {
  const std::vector<Names> rows = preamble.layout.peek_rows(lines);
  Names first_names;
  for (const Names& row : rows) first_names.push_back(row[0]);
  if (!preamble.samples_in &&
      choose_column_block(preamble.layout, first_names, options, lines.file(), preamble.notes)) {
    preamble.samples_in = SamplesIn::columns;
    if (!options.layer.empty()) preamble.format += " layer " + options.layer;
  }
  TableLayout layout = preamble.layout;
  mark_annotations(layout, first_names, options);
  layout.examine(rows);
  if (preamble.samples_in) return layout;
  require_header(lines, layout, rows, options, warnings);
  find_name_column(layout, rows, options, lines.file(), warnings);
  return layout;
}

void require_claimed_shape(const Preamble& preamble, const NumberTable& table,
                           const std::string& file) {
  const TableLayout& declared = preamble.layout;
  const std::pair<Index, Index> found(
      std::ssize(table.row_names()) + std::ssize(table.text_rows()) - declared.text_rows,
      std::count(declared.is_text.begin(), declared.is_text.end(), false));
  if (!preamble.shape || *preamble.shape == found) return;
  throw input_error(
      "'{}', line 2: the file claims {} rows and {} samples, and has {} and {}. Copy it again, or "
      "correct that line.",
      file, preamble.shape->first, preamble.shape->second, std::max<Index>(found.first, 0),
      found.second);
}

// The rows' names and their other annotations.
std::pair<Side, std::vector<Annotation>> describe_rows(Source& source, const NumberTable& table,
                                                       const TableLayout& layout,
                                                       const ReadOptions& options,
                                                       const std::string& file) {
  const std::vector<NumberTable::Text>& texts = table.text_columns();
  const NameChoice choice = choose_names(texts, layout, options);
  const Index height = std::ssize(table.row_names());
  Side rows{
      height,
      choice.column ? texts[*choice.column].values : Annotation::numbered("s", height).values(),
      choice.column ? texts[*choice.column].name : ""};
  if (std::ranges::all_of(rows.names, is_number) &&
      std::ranges::any_of(rows.names, [](const std::string& name) {
        return name.find_first_of(".,") != std::string::npos;
      })) {
    throw input_error(
        "'{}' has numbers such as {} in its first column, where the names belong. Add a first "
        "column of names.",
        file, rows.names[0]);
  }
  if (!choice.reason.empty()) {
    source.notes.push_back(fmt::format(
        "Rows are {}, since {}.",
        choice.column ? fmt::format("named by the column '{}'", rows.title) : "numbered",
        choice.reason));
  }
  std::vector<Annotation> all = as_annotations(texts, layout.decimal_comma);
  all = pick(all, where(std::ssize(all), [&](Index k) {
               return k == 0 ? choice.first_is_annotation : k != choice.column;
             }));
  rows.annotation_names = names_of(all);
  return {std::move(rows), std::move(all)};
}

}  // namespace

Source open_text_matrix(const std::string& file, const ReadOptions& options) {
  Lines lines(TextOrigin::of(file, options.matrix));
  Preamble preamble = Preamble::read(lines);
  const auto& worksheet = lines.origin().worksheet;
  if (worksheet) preamble.format = fmt::format("Excel worksheet '{}'", worksheet->name);
  Names warnings;
  const TableLayout layout = settled_layout(lines, preamble, options, warnings);
  const auto table =
      std::make_shared<const NumberTable>(lines, layout, options.spool_folder, options.progress);
  require_claimed_shape(preamble, *table, file);
  Source source{preamble.format,
                {std::ssize(table->row_names()),
                 std::ssize(table->column_names()),
                 "",
                 table->is_exact_in_float() ? 4 : 8,
                 {},
                 std::bind_front(&NumberTable::read, table)},
                preamble.samples_in.value_or(SamplesIn::columns)};
  source.notes = preamble.notes;
  source.warnings = std::move(warnings);
  source.goes_by_sheet = true;
  auto [rows, of_rows] = describe_rows(source, *table, layout, options, file);
  std::vector<Annotation> of_columns = as_annotations(table->text_rows(), layout.decimal_comma);
  const Side columns{source.matrix.columns, table->column_names(), "", names_of(of_columns)};
  if (rows.length > 0 && columns.length > 0 && (!preamble.samples_in || options.samples_in))
    orient(source, rows, columns, options, file);

  source.feature_names = Annotation::of(rows.title, rows.names);
  source.sample_names = Annotation::of("", columns.names);
  source.feature_columns = std::move(of_rows);
  source.sample_columns = std::move(of_columns);
  if (source.samples_in == SamplesIn::rows) {
    std::swap(source.feature_names, source.sample_names);
    std::swap(source.feature_columns, source.sample_columns);
  } else if (preamble.sample_columns) {
    source.sample_columns =
        concatenated(source.sample_columns, preamble.sample_columns(columns.names));
  }
  // A sample annotation keeps its marks for missing, which InputFile judges.
  for (Annotation& column : source.feature_columns) {
    Names values = column.values();
    std::ranges::replace_if(values, is_missing, "");
    column = Annotation::of(column.name, std::move(values));
  }
  if (!preamble.shape && !preamble.sample_columns)
    set_aside_by_content(source, *table, options, file);
  if (!rows.annotation_names.empty())
    source.notes.push_back(
        fmt::format("Columns read as annotations: {}.", list_names(rows.annotation_names)));
  if (!columns.annotation_names.empty())
    source.notes.push_back(
        fmt::format("Rows read as annotations: {}.", list_names(columns.annotation_names)));
  if (lines.ended_abruptly() && layout.end_marker.empty())
    source.notes.emplace_back("The last line has no line end: check that the file is whole.");
  if (layout.group_mark) {
    source.notes.push_back(fmt::format("Thousands are separated by {}.",
                                       layout.group_mark == ','   ? "commas"
                                       : layout.group_mark == '.' ? "points"
                                                                  : "spaces or apostrophes"));
  }
  if (layout.points_may_group && !worksheet) {
    source.warnings.push_back(
        fmt::format("'{}' has whole numbers below 1000, and others like 1.234, which were read as "
                    "fractions. If "
                    "those points separate thousands, save the file without them.",
                    file));
  }
  warn_of_doubts(source, *table, preamble.layout, options);
  return source;
}

}  // namespace cosift
