#include "io/formats/tenx_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/formats/matrix_market.h"
#include "io/names/name_parts.h"
#include "io/names/row_numbers.h"
#include "io/tables/name_kinds.h"
#include "io/text/foreign_formats.h"
#include "io/text/records.h"
#include "io/text/table_head.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;

fs::path only_matrix_in(const fs::path& folder) {
  const Names found = matrices_in(folder);
  if (found.size() == 1) return folder / found[0];
  if (!found.empty()) {
    throw input_error("'{}' holds several matrices: {}. Name one of those files.", folder.string(),
                      list_names(found, 5));
  }
  refuse_foreign_folder(folder);
  throw input_error(
      "'{}' is a folder with no matrix.mtx, and no file or folder of data. Name a file, or a "
      "folder "
      "that Cell Ranger wrote.",
      folder.string());
}

// How the lists beside a matrix may be named, with {} for their kind; the likeliest first. GEO puts
// a sample's name before each: GSM1_matrix.mtx.gz, GSM1_barcodes.tsv.gz.
Names list_patterns(const fs::path& matrix, bool is_of_genes) {
  const std::string name = matrix.filename();
  const std::string stem = name.substr(0, name.rfind(".mtx"));
  Names patterns{stem + "_{}", stem + ".{}"};
  for (const std::string& kind : word_lists::matrix_kinds) {
    const auto at = stem.rfind(kind);
    if (at == std::string::npos) continue;
    patterns.insert(kind == "matrix" ? patterns.begin() : patterns.end(),
                    stem.substr(0, at) + "{}" + stem.substr(at + kind.size()));
  }
  // Several samples may share a list of genes, but not one of cells.
  if (is_of_genes || matrices_in(matrix.parent_path()).size() <= 1) patterns.emplace_back("{}");
  return patterns;
}

std::string list_name(std::string pattern, const std::string& kind) {
  return pattern.replace(pattern.rfind("{}"), 2, kind);
}

std::optional<std::string> find_list(const fs::path& matrix, const Names& kinds, bool is_of_genes) {
  for (const std::string& pattern : list_patterns(matrix, is_of_genes)) {
    for (const std::string& kind : kinds) {
      for (const char* suffix : {".tsv", ".tsv.gz", ".txt", ".txt.gz", ".csv", ".csv.gz"}) {
        const fs::path file = matrix.parent_path() / (list_name(pattern, kind) + suffix);
        if (std::error_code ignored; fs::exists(file, ignored)) return file.string();
      }
    }
  }
  return std::nullopt;
}

std::string list_beside(const fs::path& matrix, const Names& kinds, bool is_of_genes) {
  if (const auto file = find_list(matrix, kinds, is_of_genes)) return *file;
  throw input_error(
      "'{0}' holds no names, and has no {1}.tsv or {1}.tsv.gz beside it. Put that there.",
      matrix.string(), list_name(list_patterns(matrix, is_of_genes)[0], kinds[0]));
}

// R and pandas write the lists with spaces or commas unless they are told otherwise.
char delimiter_of(Lines& lines) {
  Names first = lines.peek(100);
  std::erase(first, "");
  // R writes no title above its row names.
  if (first.size() > 1 && is_title_of_names(first[0])) first.erase(first.begin());
  for (const char delimiter : {'\t', ',', ';', ' '}) {
    if (std::ranges::all_of(first, [&](const std::string& line) {
          return trim(line).find(delimiter) != std::string_view::npos;
        }))
      return delimiter;
  }
  return '\t';
}

// Whether each line begins with its number, as R and pandas write unless they are told not to.
bool is_numbered(Lines& lines) {
  const char delimiter = delimiter_of(lines);
  Names numbers;
  for (const std::string& line : lines.peek(100)) {
    const Names fields = split_fields(line, delimiter);
    if (trim(line).empty() || (numbers.empty() && is_title_of_names(fields[0]))) continue;
    if (fields.size() < 2 || fields[1].empty()) return false;
    numbers.push_back(fields[0]);
  }
  return !numbers.empty() && counts_rows(numbers);
}

// The first columns of a list that has a line for each row or column of the matrix.
std::vector<Names> read_list(const std::string& file, std::size_t most_columns, Index most_lines,
                             Names& warnings) {
  Lines lines(file);
  if (is_numbered(lines)) ++most_columns;
  Records records(lines, most_columns > 1 ? delimiter_of(lines) : '\t');
  std::vector<Names> columns(1);
  for (Fields fields; std::ssize(columns[0]) <= most_lines && records.next(fields);) {
    while (trim(fields.back()).empty()) fields.pop_back();
    if (columns[0].empty()) columns.resize(std::min(fields.size(), most_columns));
    if (columns[0].size() == 1 && columns.size() < std::min(fields.size(), most_columns) &&
        is_title_of_names(columns[0][0]))
      columns.insert(columns.begin(), Names{""});
    if (fields.size() < columns.size())
      lines.refuse("the line has fewer fields than the first. Copy or write the file again.");
    for (std::size_t c = 0; c < columns.size(); ++c) columns[c].push_back(lines.text(fields[c]));
  }
  if (lines.ended_abruptly()) {
    warnings.push_back(fmt::format(
        "'{}' has no line end after its last name, which may be cut short. Check that it is whole.",
        file));
  }
  return columns;
}

// R and pandas add a header unless they are told not to.
void drop_header(std::vector<Names>& columns, const Indices& shape) {
  const Index length = std::ssize(columns[0]);
  if (length == 0 || (std::ranges::count(shape, length) > 0 && !columns[0][0].empty()) ||
      !(is_title_of_names(columns[0][0]) || columns[0][0] == "0"))
    return;
  for (Names& column : columns) column.erase(column.begin());
}

template <class Predicate>
bool holds_for_most(const Names& column, Predicate holds) {
  return 2 * std::ranges::count_if(column, holds) > std::ssize(column);
}

bool is_varied(const Names& column) {
  return 2 * distinct(column).size() > column.size();
}

void drop_row_numbers(std::vector<Names>& columns, const std::string& file, Names& notes) {
  if (columns.size() < 2 || !counts_rows(columns[0]) || !is_varied(columns[1])) return;
  columns.erase(columns.begin());
  notes.push_back(fmt::format("Skipped the first column of {}, which numbers the rows.", file));
}

// Cell Ranger writes IDs, symbols and types. Other programs write what they have, in any order.
void name_features(Source& source, std::vector<Names> columns, const std::string& file) {
  const auto is_accession = [](const std::string& name) {
    return name.starts_with("ENS") && name.size() >= 15;
  };
  const auto is_no_symbol = [](const std::string& name) {
    return is_number(name) || is_missing(name) || name.find(' ') != std::string::npos;
  };
  Names titles{"id", "name", "feature_type"};
  std::size_t named_by = columns.size() > 1 ? 1 : 0;
  if (named_by == 1 && columns[0] != columns[1]) {
    std::string_view cause;
    if (!is_varied(columns[1]) || holds_for_most(columns[1], is_no_symbol)) {
      cause = "no symbols";
      if (std::ranges::count(columns[1], "Gene Expression") > 0)
        titles = {"id", "feature_type", "column_3"};
      else
        titles[1] = "column_2";
    } else if (holds_for_most(columns[1], is_accession) &&
               !holds_for_most(columns[0], is_accession) &&
               !holds_for_most(columns[0], is_number)) {
      cause = "their IDs";
      std::swap(titles[0], titles[1]);
    }
    if (!cause.empty()) {
      named_by = 0;
      source.notes.push_back(fmt::format(
          "Genes are named by the first column of {}, since the second has {}; ⟦feature-column={}⟧ "
          "takes that.",
          file, cause, titles[1]));
    }
  }
  for (std::size_t c = 0; c < std::min(columns.size(), titles.size()); ++c)
    source.feature_columns.push_back(Annotation::of(titles[c], std::move(columns[c])));
  source.feature_names = source.feature_columns[named_by];
}

// Parse Biosciences has tables with headers in place of the lists, and its cells in rows.
Source open_parse_folder(const fs::path& matrix, const std::string& cell_file,
                         const ReadOptions& options) {
  const std::string gene_file = list_beside(matrix, {"all_genes", "genes"}, true);
  TextTable cells = TextTable::read(cell_file, /*keeps_marks=*/true);
  TextTable genes = TextTable::read(gene_file);
  const Indices shape = matrix_market_shape(matrix);
  Source source{"Parse MTX", {}, SamplesIn::rows};
  if (shape != Indices{std::ssize(cells.columns[0]), std::ssize(genes.columns[0])}) {
    throw input_error(
        "'{}' is {} by {}, but '{}' lists {} and '{}' lists {}. Check that all three are whole, "
        "and from one run.",
        matrix.string(), shape[0], shape[1], cell_file,
        counted(std::ssize(cells.columns[0]), "cell"), gene_file,
        counted(std::ssize(genes.columns[0]), "gene"));
  }
  source.matrix = matrix_market(matrix, options.progress, source.warnings);
  const Names& ids = genes.columns[require_name(genes.header, "gene_id", "column", gene_file)];
  const Index named_by = require_name(genes.header, "gene_name", "column", gene_file);
  Names& symbols = genes.columns[named_by];
  const Indices nameless = where(std::ssize(ids), [&](Index j) { return symbols[j].empty(); });
  for (const Index j : nameless) symbols[j] = ids[j];
  if (!nameless.empty()) {
    source.notes.push_back(fmt::format("Named {} by ID, for want of a symbol.",
                                       counted(std::ssize(nameless), "gene")));
  }
  for (std::size_t c = 0; c < genes.header.size(); ++c)
    source.feature_columns.push_back(Annotation::of(genes.header[c], std::move(genes.columns[c])));
  source.feature_names = source.feature_columns[named_by];
  const Index barcodes = find_name(cells.header, "bc_wells").value_or(0);
  for (Index c = 0; c < std::ssize(cells.header); ++c) {
    Annotation column = Annotation::of(cells.header[c], std::move(cells.columns[c]));
    if (c == barcodes) {
      source.sample_names = std::move(column);
    } else if (!column.name.empty()) {
      source.sample_columns.push_back(std::move(column));
    }
  }
  return source;
}

}  // namespace

Names files_in(const fs::path& folder) {
  Names names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (const std::string name = entry.path().filename(); !name.starts_with('.'))
      names.push_back(name);
  }
  return sorted(names);
}

Names matrices_in(const fs::path& folder) {
  const Names all = files_in(folder);
  return pick(all, where(std::ssize(all), [&](Index k) {
                return all[k].ends_with(".mtx") ||
                       (all[k].ends_with(".mtx.gz") &&
                        !std::ranges::binary_search(all, fs::path(all[k]).stem().string()));
              }));
}

Names matrices_of_own_cells(const fs::path& folder) {
  const Names matrices = matrices_in(folder);
  Names lists;
  for (const std::string& name : matrices) {
    const auto list = find_list(folder / name, {"barcodes", "cell_metadata"}, false);
    if (!list) return {};
    lists.push_back(*list);
  }
  return repeated_names(lists).empty() ? matrices : Names();
}

Source open_tenx_folder(const std::string& path, const ReadOptions& options) {
  const fs::path matrix = fs::is_directory(path) ? only_matrix_in(path) : fs::path(path);
  if (const auto cells = find_list(matrix, {"cell_metadata"}, false);
      cells && !find_list(matrix, {"barcodes"}, false))
    return open_parse_folder(matrix, *cells, options);
  const Indices shape = matrix_market_shape(matrix);
  const std::string feature_file = list_beside(matrix, {"features", "genes"}, true);
  const std::string barcode_file = list_beside(matrix, {"barcodes"}, false);
  Source source{"10x MTX", {}, SamplesIn::columns};
  const Index most_lines = std::ranges::max(shape) + 1;
  std::vector<Names> features = read_list(feature_file, 3, most_lines, source.warnings);
  std::vector<Names> barcodes = read_list(barcode_file, 1, most_lines, source.warnings);
  drop_header(features, shape);
  drop_header(barcodes, shape);
  drop_row_numbers(features, feature_file, source.notes);
  drop_row_numbers(barcodes, barcode_file, source.notes);
  const Indices listed{std::ssize(features[0]), std::ssize(barcodes[0])};
  if (shape != listed && shape != Indices{listed[1], listed[0]}) {
    throw input_error(
        "'{}' is {} by {}, but '{}' lists {} and '{}' lists {}. Check that all three are whole, "
        "and "
        "from one run.",
        matrix.string(), shape[0], shape[1], feature_file, counted(listed[0], "feature"),
        barcode_file, counted(listed[1], "barcode"));
  }
  if (shape != listed) {
    source.samples_in = SamplesIn::rows;
    source.notes.emplace_back("Samples are in rows, going by the lengths of the lists of names.");
  } else if (shape[0] == shape[1]) {
    source.samples_in = options.samples_in.value_or(SamplesIn::columns);
  }
  source.matrix = matrix_market(matrix, options.progress, source.warnings);
  source.sample_names = Annotation::of("barcodes", std::move(barcodes[0]));
  name_features(source, std::move(features), feature_file);
  return source;
}

}  // namespace cosift
