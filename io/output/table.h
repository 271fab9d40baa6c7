#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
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
  explicit Table(Names header = {}) : header_(std::move(header)), columns_(header_.size()) {}

  /// Takes text and numbers of any type.
  template <class... Values>
  void add(const Values&... values) {
    add_row(std::array{cell_of(values)...});
  }
  void add_row(std::span<const Cell> row);

  const Names& header() const { return header_; }
  Index size() const { return rows_; }
  bool empty() const { return rows_ == 0; }
  Cell cell(Index row, Index column) const;
  std::vector<Cell> row(Index position) const;

  /// Refuses an unknown name.
  Index column(const std::string& name) const;
  /// One cell of text makes a column text.
  bool has_text(Index column) const { return !columns_[column].texts.empty(); }
  Names texts(const std::string& name) const;
  /// NaN for a cell of text.
  const std::vector<double>& numbers(const std::string& name) const {
    return columns_[column(name)].numbers;
  }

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
  // A model's table can have a row for every gene and class, so a number takes only its 8 bytes.
  struct Column {
    std::vector<double> numbers;
    std::vector<std::optional<std::string>> texts;  // Up to the last cell that has one.

    const std::string* text(Index row) const {
      if (row >= std::ssize(texts)) return nullptr;
      const std::optional<std::string>& own = texts[row];
      return own ? &*own : nullptr;
    }
  };

  Names header_;
  std::vector<Column> columns_;
  Index rows_ = 0;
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
