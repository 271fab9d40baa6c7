#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/input/formats.h"
#include "io/input/orientation.h"
#include "io/text/number_table.h"

namespace cosift {

namespace {

// What a format's preamble says.
struct Preamble {
  std::string format;
  TableLayout layout;
  bool has_genes_in_rows = true;
  std::optional<std::pair<Index, Index>> shape = {};
  std::vector<Annotation> sample_columns = {};
};

bool is_fraction(const std::string& name) {
  return is_number(name) && name.find_first_of(".,") != std::string::npos;
}

TableLayout layout_of(TableHead head, Index text_columns) {
  std::vector<bool> is_text(head.header.size());
  std::fill_n(is_text.begin(), std::min(text_columns, std::ssize(is_text)), true);
  return {std::move(head), std::move(is_text)};
}

Names next_row(Lines& lines, char delimiter) {
  Fields fields;
  Records records(lines, delimiter);
  if (!records.next(fields)) lines.refuse("the file ends before its table. Copy it again.");
  Names row;
  for (const std::string_view field : fields) row.push_back(lines.text(field));
  while (row.back().empty()) row.pop_back();
  return row;
}

Preamble gct_preamble(Lines& lines) {
  const std::string version = next_row(lines, '\t')[0];
  Indices sizes;
  for (const std::string& field : next_row(lines, '\t')) {
    for (const std::string& word : split_fields(field, ' '))
      sizes.push_back(static_cast<Index>(std::clamp(parse_number(word).value_or(-1), -1.0, 1e15)));
  }
  if ((sizes.size() != 2 && sizes.size() != 4) || std::ranges::min(sizes) < 0) {
    lines.refuse("a GCT file needs its numbers of rows and columns here, with tabs between.");
  }
  Preamble preamble{"GCT " + version.substr(1, 3),
                    layout_of({'\t', next_row(lines, '\t')}, sizes.size() == 4 ? 1 + sizes[2] : 2)};
  preamble.layout.text_rows = sizes.size() == 4 ? sizes[3] : 0;
  preamble.shape = {sizes[0], sizes[1]};
  return preamble;
}

// A characteristic is "key: value", and samples need not list their keys in one order.
Preamble geo_preamble(Lines& lines) {
  constexpr std::string_view prefix = "!Sample_";
  std::vector<std::pair<std::string, std::map<Index, std::string>>> found;
  const auto store = [&](const std::string& key, Index sample, std::string_view value) {
    auto column = std::ranges::find(found, key, &decltype(found)::value_type::first);
    if (column == found.end()) column = found.insert(column, {key, {}});
    if (found.size() > 10'000)
      lines.refuse("the samples have over 10,000 different characteristics. Check the file.");
    if (!trim(value).empty()) column->second.emplace(sample, trim(value));
  };
  while (true) {
    const auto line = lines.next();
    if (!line) lines.refuse("the file ends without !series_matrix_table_begin. Download it again.");
    const Names row = split_fields(*line, '\t');
    if (!row.empty() && row[0] == "!series_matrix_table_begin") break;
    if (row.empty() || !row[0].starts_with(prefix)) continue;
    for (Index i = 1; i < std::ssize(row); ++i) {
      // Protocols can hold any bytes, and are of no use as labels.
      if (row[0].find("protocol") != std::string::npos ||
          row[0].find("contact") != std::string::npos || row[i].empty())
        continue;
      const std::string cell = lines.text(row[i]);
      const auto colon =
          row[0].starts_with("!Sample_characteristics") ? cell.find(':') : std::string::npos;
      if (colon == std::string::npos) {
        store(lines.text(row[0].substr(prefix.size())), i - 1, cell);
      } else {
        store(std::string(trim(cell.substr(0, colon))), i - 1, cell.substr(colon + 1));
      }
    }
  }
  Preamble preamble{"GEO series matrix", layout_of({'\t', next_row(lines, '\t')}, 1)};
  preamble.layout.end_marker = "!series_matrix_table_end";
  const Index samples = std::ssize(preamble.layout.head.header) - 1;
  for (auto& [key, by_sample] : found) {
    preamble.sample_columns.push_back({key, [samples, cells = std::move(by_sample)] {
                                         Names values(samples);
                                         for (const auto& [sample, value] : cells) {
                                           if (sample < samples) values[sample] = value;
                                         }
                                         return values;
                                       }});
  }
  return preamble;
}

Preamble delimited_preamble(Lines& lines) {
  const TableHead head = TableHead::read(lines);
  const Names& header = head.header;
  if (2 * std::ranges::count_if(header, is_fraction) > std::ssize(header)) {
    lines.refuse(
        "the first row holds numbers where the names belong. Add a header, and a first column of "
        "names.");
  }
  const std::string second = header.size() > 1 ? lower_case(header[1]) : "";
  if (lower_case(header[0]) == "geneid" && second == "chr" && header.size() > 5 &&
      lower_case(header[5]) == "length")
    return {"featureCounts", layout_of(head, 6)};
  if (lower_case(header[0]) == "hugo_symbol" || second == "entrez_gene_id")
    return {"cBioPortal", layout_of(head, second == "entrez_gene_id" ? 2 : 1)};
  return {head.delimiter == '\t'  ? "TSV"
          : head.delimiter == ' ' ? "a table with spaces"
                                  : "CSV",
          layout_of(head, 1), false};
}

Preamble read_preamble(Lines& lines) {
  for (const std::string& line : lines.peek(5)) {
    const std::string_view start = std::string_view(line).substr(line.starts_with('"') ? 1 : 0);
    if (start.starts_with("#1.2") || start.starts_with("#1.3")) return gct_preamble(lines);
    if (start.starts_with("!Series_") || start.starts_with("!Sample_") ||
        start.starts_with("!series_matrix"))
      return geo_preamble(lines);
  }
  return delimited_preamble(lines);
}

// None of these is a gene's symbol.
const Names usual_annotations{
    "label",     "class",    "group",       "condition",      "status",
    "outcome",   "response", "target",      "diagnosis",      "subtype",
    "batch",     "age",      "sex",         "gender",         "stage",
    "grade",     "time",     "fold",        "weight",         "patient",
    "cluster",   "bmi",      "description", "length",         "gene_length",
    "start",     "end",      "chr",         "chromosome",     "strand",
    "entrez",    "entrezid", "entrez_id",   "entrez_gene_id", "gene_id",
    "gene_name", "total",    "totals",      "grand total",    "sum"};

// Returns the names that are annotations only by a guess.
Names mark_annotations(TableLayout& layout, const ReadOptions& options) {
  Names guessed = usual_annotations;
  for (const std::string& name : options.measured) std::erase(guessed, lower_case(name));
  for (const Names& said : {options.sample_columns, options.annotations}) {
    for (const std::string& name : said) {
      layout.text_row_names.push_back(lower_case(name));
      std::erase(guessed, lower_case(name));
    }
  }
  layout.text_row_names.insert(layout.text_row_names.end(), guessed.begin(), guessed.end());
  for (std::size_t c = 1; c < layout.is_text.size(); ++c) {
    const std::string name = lower_case(layout.head.header[c]);
    if (layout.is_text[c]) std::erase(guessed, name);
    if (std::ranges::count(layout.text_row_names, name) > 0) layout.is_text[c] = true;
  }
  return guessed;
}

void warn_of_doubts(Source& source, const NumberTable& table, const Names& guessed) {
  for (const auto* texts : {&table.text_rows(), &table.text_columns()}) {
    for (const auto& [name, values] : *texts) {
      if (&values == &table.row_names() || std::ranges::count(guessed, lower_case(name)) == 0 ||
          values.empty() || !std::ranges::all_of(values, [](const std::string& value) {
            return is_number(value) || is_missing(value);
          }))
        continue;
      source.warnings.push_back(fmt::format(
          "took the numbers of '{0}' for an annotation, going by its name. Confirm that with "
          "--annotation {0}, or use them as expression values with --measured {0}.",
          name));
    }
  }
}

// pandas and R write the rows' numbers before the real names, under no title.
bool has_names_second(const Side& rows, const NumberTable::Text& next, const TableLayout& layout,
                      const ReadOptions& options) {
  if (!rows.title.empty() || !layout.is_text[1] || rows.length == 0 ||
      find_name(options.sample_columns, next.name))
    return false;
  const Index first = rows.names[0] == "0" ? 0 : 1;
  return where(rows.length, [&](Index i) { return rows.names[i] != std::to_string(first + i); })
             .empty() &&
         2 * std::ssize(distinct(next.values)) > rows.length &&
         !std::ranges::all_of(next.values, is_number);
}

std::vector<Annotation> as_annotations(std::span<const NumberTable::Text> texts,
                                       bool decimal_comma) {
  std::vector<Annotation> annotations;
  for (auto [name, values] : texts) {
    for (std::string& value : values) {
      const auto number = decimal_comma && value.find(',') != std::string::npos
                              ? parse_decimal_comma(value)
                              : std::nullopt;
      if (number) value = number_text(*number);
    }
    annotations.push_back(Annotation::of(name, std::move(values)));
  }
  return annotations;
}

}  // namespace

Source open_text_matrix(const std::string& file, const ReadOptions& options) {
  Lines lines(file);
  Preamble preamble = read_preamble(lines);
  const Names guessed =
      preamble.has_genes_in_rows && options.annotations.empty() && options.sample_columns.empty()
          ? Names()
          : mark_annotations(preamble.layout, options);
  preamble.layout.examine(lines);
  const auto table = std::make_shared<const NumberTable>(lines, preamble.layout,
                                                         options.spool_folder, options.progress);
  Side rows{std::ssize(table->row_names()), table->row_names(), preamble.layout.head.header[0]};
  std::span texts = std::span(table->text_columns()).subspan(1);
  if (!texts.empty() && has_names_second(rows, texts[0], preamble.layout, options)) {
    rows = {rows.length, texts[0].values, texts[0].name};
    texts = texts.subspan(1);
  }
  Side columns{std::ssize(table->column_names()), table->column_names()};
  if (preamble.shape && *preamble.shape != std::pair(rows.length, columns.length)) {
    throw input_error(
        "'{}', line 2: the file claims {} rows and {} samples, and has {} and {}. Copy it again, "
        "or correct that line.",
        file, preamble.shape->first, preamble.shape->second, rows.length, columns.length);
  }
  if (std::ranges::all_of(rows.names, is_number) && std::ranges::any_of(rows.names, is_fraction)) {
    throw input_error(
        "'{}' has numbers such as {} in its first column, where the names belong. Add a first "
        "column of names.",
        file, rows.names[0]);
  }
  Source source{preamble.format,
                {rows.length,
                 columns.length,
                 "",
                 table->is_exact_in_float() ? 4 : 8,
                 {},
                 std::bind_front(&NumberTable::read, table)},
                SamplesIn::columns};
  std::vector<Annotation> of_rows = as_annotations(texts, preamble.layout.decimal_comma);
  std::vector<Annotation> of_columns =
      as_annotations(table->text_rows(), preamble.layout.decimal_comma);
  rows.annotation_names = names_of(of_rows);
  columns.annotation_names = names_of(of_columns);
  if (rows.length > 0 && columns.length > 0 && (!preamble.has_genes_in_rows || options.samples_in))
    orient(source, rows, columns, options, file);

  source.feature_names = Annotation::of(rows.title, rows.names);
  source.sample_names = Annotation::of("", columns.names);
  source.feature_columns = std::move(of_rows);
  source.sample_columns = std::move(of_columns);
  if (source.samples_in == SamplesIn::rows) {
    std::swap(source.feature_names, source.sample_names);
    std::swap(source.feature_columns, source.sample_columns);
  } else {
    std::ranges::move(preamble.sample_columns, std::back_inserter(source.sample_columns));
  }
  // A sample annotation keeps its marks for missing, which InputFile judges.
  for (Annotation& column : source.feature_columns) {
    Names values = column.values();
    std::ranges::replace_if(values, is_missing, "");
    column = Annotation::of(column.name, std::move(values));
  }
  if (!rows.annotation_names.empty())
    source.notes.push_back(
        fmt::format("Columns read as annotations: {}.", list_names(rows.annotation_names)));
  if (!columns.annotation_names.empty())
    source.notes.push_back(
        fmt::format("Rows read as annotations: {}.", list_names(columns.annotation_names)));
  warn_of_doubts(source, *table, guessed);
  for (const std::string& name : concatenated(table->odd_ones(true), table->odd_ones(false))) {
    if (find_name(options.measured, name)) continue;
    source.warnings.push_back(
        fmt::format("'{0}' holds small whole numbers, unlike the rest. If it is an annotation, add "
                    "--annotation {0}; if not, --measured {0}.",
                    name));
  }
  return source;
}

}  // namespace cosift
