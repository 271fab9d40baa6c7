#include "drivers/package/frames.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/fingerprint.h"
#include "io/source/memory_matrix.h"
#include "io/tables/name_kinds.h"

namespace cosift::package {
namespace {

void require_length(std::size_t length, Index wanted, const std::string& what,
                    const std::string& noun, const std::string& name) {
  if (std::cmp_equal(length, wanted)) return;
  throw input_error("{} has {}, but '{}' has {}. Give one for each.", what,
                    counted(static_cast<Index>(length), "value"), name, counted(wanted, noun));
}

// HDF5 would cut such a name short.
void refuse_nul(const Texts& texts) {
  for (const std::string& text : texts) {
    if (text.find('\0') != std::string::npos)
      throw input_error("a name that begins '{}' holds a NUL character. Rename it.", text.c_str());
  }
}

std::string text_of(const Annotation& column, double number) {
  if (std::isnan(number)) return "";
  if (column.kind == Annotation::Kind::real) return number_text(number);
  if (column.kind == Annotation::Kind::single) return fmt::format("{}", static_cast<float>(number));
  return column.levels.at(static_cast<std::size_t>(number));
}

std::vector<cosift::Annotation> annotations_of(const std::vector<Annotation>& columns, Index length,
                                               const std::string& noun, const std::string& name) {
  std::vector<cosift::Annotation> annotations;
  for (const Annotation& column : columns) {
    require_length(column.numbers.size(), length, fmt::format("'{}'", column.name), noun, name);
    refuse_nul(column.levels);
    const auto values = [&column] {
      Names texts;
      texts.reserve(column.numbers.size());
      for (const double number : column.numbers) texts.push_back(text_of(column, number));
      return texts;
    };
    annotations.push_back({column.name, values, column.kind == Annotation::Kind::category});
    if (annotations.back().is_categorical)
      annotations.back().levels = [&column] { return column.levels; };
  }
  return annotations;
}

MemoryMatrix memory_matrix_of(const Matrix& matrix, Index first_row) {
  MemoryMatrix held{static_cast<const float*>(matrix.values),
                    static_cast<MemoryMatrix::Layout>(matrix.layout),
                    {first_row, first_row + matrix.rows},
                    matrix.columns,
                    matrix.places,
                    matrix.stored,
                    matrix.offsets};
  if (matrix.is_double) held.values = static_cast<const double*>(matrix.values);
  return held;
}

// Collective. Plans are made from these facts, and ranks that planned differently would never meet.
void agree_on_storage(const Communicator& comm, StoredMatrix& matrix, const Matrix& own) {
  const auto is_so_anywhere = [&](bool fact) {
    return std::ranges::max(comm.counts_of(own.rows > 0 && fact ? 1 : 0)) > 0;
  };
  matrix.is_lent = !is_so_anywhere(!matrix.is_lent);
  matrix.value_bytes = is_so_anywhere(own.is_double) ? 8 : 4;
  if (!matrix.sparse_values) return;
  const Indices stored = comm.counts_of(*matrix.sparse_values);
  matrix.sparse_values = std::reduce(stored.begin(), stored.end());
}

}  // namespace

Source source_of(const Communicator& comm, const Data& data, const std::string& name) {
  const Indices rows = comm.counts_of(data.matrix.rows);
  const Index first = std::reduce(rows.begin(), rows.begin() + comm.rank());
  const Index samples = std::reduce(rows.begin(), rows.end());
  const Index genes = data.matrix.columns;
  const bool is_sparse = data.matrix.layout == Matrix::Layout::csr;
  const bool is_sparse_on_root = comm.from_root(is_sparse);
  const std::uint64_t print = fingerprint(data.genes, genes);
  const bool has_roots_genes = comm.from_root(print) == print;
  Source source{data.kind, {}};
  comm.agree([&] {
    if (!has_roots_genes || is_sparse != is_sparse_on_root) {
      throw input_error(
          "'{}' differs between ranks 0 and {}. Give all the same genes in the same order, all "
          "dense or all sparse.",
          name, comm.rank());
    }
    require_length(data.genes.size(), genes, "the list of gene names", "gene", name);
    refuse_nul(data.genes);
    source.matrix = memory_matrix(memory_matrix_of(data.matrix, first), samples, name);
    source.feature_names = cosift::Annotation::of("", data.genes);
    source.feature_columns = annotations_of(data.gene_columns, genes, "gene", name);
    source.sample_names = cosift::Annotation::numbered("s", samples);
    if (comm.size() > 1) source.own_samples = {first, first + data.matrix.rows};
    if (!comm.is_root()) return;
    if (!data.text_columns.empty()) {
      source.notes.push_back(
          fmt::format("Columns read as annotations: {}.", list_names(data.text_columns)));
    }
    source.sample_columns = annotations_of(data.sample_columns, samples, "sample", name);
    if (data.samples.empty()) return;
    require_length(data.samples.size(), samples, "the list of sample names", "sample", name);
    source.sample_names = cosift::Annotation::of("", data.samples);
  });
  agree_on_storage(comm, source.matrix, data.matrix);
  return source;
}

void warn_of_unused_numbers(Source& source, const Data& data) {
  const auto is_numeral = [](std::string level) {
    std::ranges::replace(level, ',', '.');
    return parse_number(level).has_value();
  };
  const std::unordered_set<std::string_view> unused(data.text_columns.begin(),
                                                    data.text_columns.end());
  Names doubtful;
  for (const Annotation& column : data.sample_columns) {
    if (unused.contains(column.name) && column.levels.size() > 1 &&
        std::ranges::all_of(column.levels, is_numeral) && !is_annotation_name(column.name))
      doubtful.push_back(column.name);
  }
  if (doubtful.empty()) return;
  source.warnings.push_back(
      fmt::format("these columns hold numbers as categories or text, so they are annotations and "
                  "cannot be chosen: {}. Make them numeric if they should be.",
                  list_names(doubtful)));
}

Frame frame_of(const Table& table) {
  const Names counts{"rank",    "rung",  "size",   "group",   "set",     "fold",
                     "overlap", "event", "repeat", "cluster", "atypical"};
  Frame frame;
  for (Index c = 0; c < std::ssize(table.header()); ++c) {
    Column& column = frame.emplace_back(Column{table.header()[c]});
    bool has_word = false;
    bool has_number = false;
    for (Index row = 0; row < table.size() && !has_word; ++row) {
      const Cell cell = table.cell(row, c);
      has_number = has_number || std::holds_alternative<double>(cell);
      has_word = !std::holds_alternative<double>(cell) && cell != Cell("");
    }
    if (has_word || !has_number) {
      column.texts = table.texts(column.name);
      continue;
    }
    column.numbers = table.numbers(column.name);
    const bool is_whole = std::ranges::count(counts, column.name) > 0 &&
                          std::ranges::none_of(column.numbers, [](double value) {
                            return value > std::floor(value);
                          });
    column.kind = is_whole ? Column::Kind::whole : Column::Kind::real;
  }
  return frame;
}

}  // namespace cosift::package
