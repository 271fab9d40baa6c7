#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/text.h"
#include "io/hdf5/node.h"
#include "io/output/staging.h"

namespace cosift {

using Cell = std::variant<std::string, double>;

/// Named columns, each of text or of numbers. NaN is an empty cell.
class Table {
 public:
  explicit Table(Names header = {}) : header_(std::move(header)) {}

  /// Takes text and numbers of any type.
  template <class... Values>
  void add(const Values&... values) {
    add_row({cell_of(values)...});
  }
  void add_row(std::vector<Cell> row) { rows_.push_back(std::move(row)); }

  const Names& header() const { return header_; }
  const std::vector<std::vector<Cell>>& rows() const { return rows_; }
  /// Refuses an unknown name.
  Index column(const std::string& name) const;
  Names texts(const std::string& name) const;
  std::vector<double> numbers(const std::string& name) const;

  void write_tsv(const StagedFile& file) const;

  template <class Value>
  static Cell cell_of(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return static_cast<double>(value);
    } else {
      return Cell(value);
    }
  }

 private:
  Names header_;
  std::vector<std::vector<Cell>> rows_;
};

/// A number as the shortest text that reads back exactly.
std::string cell_text(const Cell& cell);

class TsvWriter;

/// Adds cells to the row that is being written.
TsvWriter& add_cells(TsvWriter& file, const std::vector<Cell>& cells);

using Tables = std::map<std::string, Table>;

/// run.h5: what `report` and `enrich` need of a run, as a group of columns for each table.
void write_run_file(const StagedFile& file, const Tables& tables);
Tables read_run_file(const std::filesystem::path& file);
Tables read_run_file(const hdf5::Node& root);

}  // namespace cosift
