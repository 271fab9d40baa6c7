#include "io/output/table.h"

#include <algorithm>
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

Names Table::texts(const std::string& name) const {
  const Index c = column(name);
  Names values;
  for (const auto& row : rows_) values.push_back(cell_text(row[c]));
  return values;
}

std::vector<double> Table::numbers(const std::string& name) const {
  const Index c = column(name);
  std::vector<double> values;
  for (const auto& row : rows_)
    values.push_back(std::holds_alternative<double>(row[c]) ? std::get<double>(row[c]) : NAN);
  return values;
}

void Table::write_tsv(const StagedFile& file) const {
  TsvWriter out(file, header_);
  for (const auto& row : rows_) add_cells(out, row).end_row();
  out.finish();
}

// Datasets are numbered, because a column's name can hold a slash.
void write_run_file(const StagedFile& file, const Tables& tables) {
  const hdf5::Writer writer(file.path, file.shown_name, file.bytes);
  run_format.stamp(writer.root());
  for (const auto& [name, table] : tables) {
    const hdf5::Output group = writer.root().group(name);
    group.array("columns", table.header());
    for (std::size_t c = 0; c < table.header().size(); ++c) {
      const std::string& column = table.header()[c];
      const bool has_text = std::ranges::any_of(table.rows(), [&](const auto& row) {
        return std::holds_alternative<std::string>(row[c]);
      });
      has_text ? group.compact_array(std::to_string(c), table.texts(column))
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
    for (auto& row : rows) table.add_row(std::move(row));
  }
  return tables;
}

}  // namespace cosift
