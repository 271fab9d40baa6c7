#include "io/output/table.h"

#include <cmath>

#include "engine/base/error.h"
#include "io/hdf5/node.h"
#include "io/hdf5/versioned.h"
#include "io/hdf5/writer.h"
#include "io/output/text_file.h"

namespace cosift {

namespace {

const hdf5::Format run_format{"run", 1};

}  // namespace

std::string cell_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  return std::isnan(std::get<double>(cell)) ? "" : number_text(std::get<double>(cell));
}

TsvWriter& add_cells(TsvWriter& file, const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) std::visit([&](const auto& value) { file.add(value); }, cell);
  return file;
}

Index Table::column(const std::string& name) const {
  return require_name(header_, name, "column", "run.h5");
}

void Table::add_row(std::span<const Cell> row) {
  for (std::size_t c = 0; c < row.size(); ++c) {
    Column& column = columns_.at(c);
    const auto* text = std::get_if<std::string>(&row[c]);
    column.numbers.push_back(text == nullptr ? std::get<double>(row[c]) : NAN);
    if (text == nullptr) continue;
    column.texts.resize(rows_);
    column.texts.emplace_back(*text);
  }
  ++rows_;
}

Cell Table::cell(Index row, Index column) const {
  const std::string* text = columns_[column].text(row);
  return text == nullptr ? Cell(columns_[column].numbers.at(row)) : Cell(*text);
}

std::vector<Cell> Table::row(Index position) const {
  std::vector<Cell> cells;
  for (Index c = 0; c < std::ssize(columns_); ++c) cells.push_back(cell(position, c));
  return cells;
}

Names Table::texts(const std::string& name) const {
  const Column& found = columns_[column(name)];
  Names values;
  values.reserve(rows_);
  for (Index i = 0; i < rows_; ++i)
    values.push_back(found.text(i) == nullptr ? cell_text(found.numbers[i]) : *found.text(i));
  return values;
}

void Table::write_tsv(const StagedFile& file) const {
  TsvWriter out(file, header_);
  for (Index i = 0; i < rows_; ++i) {
    for (const Column& column : columns_)
      column.text(i) == nullptr ? out.add(column.numbers.at(i)) : out.add(*column.text(i));
    out.end_row();
  }
  out.finish();
}

// Datasets are numbered, because a column's name can hold a slash.
void write_run_file(const StagedFile& file, const Tables& tables) {
  const hdf5::Writer writer(file.path, file.shown_name, file.bytes);
  run_format.stamp(writer.root());
  for (const auto& [name, table] : tables) {
    const hdf5::Output group = writer.root().group(name);
    group.array("columns", table.header());
    for (Index c = 0; c < std::ssize(table.header()); ++c) {
      const std::string& column = table.header()[c];
      table.has_text(c) ? group.compact_array(std::to_string(c), table.texts(column))
                        : group.array(std::to_string(c), table.numbers(column));
    }
  }
  writer.finish();
}

Tables read_run_file(const std::filesystem::path& file) {
  return read_run_file(hdf5::Node::open(file));
}

Tables read_run_file(const hdf5::Node& root) {
  run_format.require(root, "Give the folder that a cosift command wrote.");
  Tables tables;
  for (const std::string& name : root.children()) {
    const hdf5::Node group = root.child(name);
    Table& table = tables[name] = Table(group.child("columns").texts());
    std::vector<std::vector<Cell>> rows(group.child("0").checked_size());
    for (std::size_t c = 0; c < table.header().size(); ++c) {
      const hdf5::Node column = group.child(std::to_string(c));
      const std::vector<Cell> cells = column.kind() == hdf5::ValueKind::text
                                          ? converted<Cell>(column.texts())
                                          : converted<Cell>(column.numbers<double>());
      if (cells.size() != rows.size())
        throw input_error("{} is damaged. Run the command again.", column.place());
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(cells[i]);
    }
    for (const auto& row : rows) table.add_row(row);
  }
  return tables;
}

}  // namespace cosift
