#include "io/input/gene_lists.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/error.h"
#include "io/text/table_head.h"

namespace cosift {
namespace {

Index symbol_column(const TextTable& map, Index id_column, const std::string& file) {
  const Indices others = where(std::ssize(map.header), [&](Index c) { return c != id_column; });
  if (others.size() == 1) return others[0];
  for (const char* word : {"symbol", "gene_name", "gene name", "gene"}) {
    for (const Index c : others) {
      if (lower_case(map.header[c]).find(word) != std::string::npos) return c;
    }
  }
  throw input_error(
      "'{}' has the columns {}, and none is named as the genes' symbols. Name that one 'symbol'.",
      file, list_names(map.header));
}

}  // namespace

Names mapped_names(const Names& ids, const std::string& map_file, const std::string& matrix_file) {
  TextTable map = TextTable::read(map_file);
  const std::unordered_set<std::string_view> known(ids.begin(), ids.end());
  const auto matches = [&](Index c) {
    return std::ranges::count_if(map.columns[c],
                                 [&](const std::string& id) { return known.contains(id); });
  };
  const Index id_column = std::ranges::max(sequence(std::ssize(map.header)), {}, matches);
  const Index name_column = symbol_column(map, id_column, map_file);
  // A map of two columns may have no header.
  std::unordered_map<std::string_view, std::string_view> name_of;
  if (known.contains(map.header[id_column]))
    name_of[map.header[id_column]] = map.header[name_column];
  for (std::size_t row = 0; row < map.columns[0].size(); ++row) {
    const std::string& id = map.columns[id_column][row];
    const std::string& name = map.columns[name_column][row];
    if (name.empty() || name == "---" || !known.contains(id)) continue;
    if (const auto [entry, is_new] = name_of.emplace(id, name); entry->second != name) {
      throw input_error("'{}' maps '{}' to both {} and {}. Keep one, or neither.", map_file, id,
                        entry->second, name);
    }
  }
  if (name_of.empty()) {
    throw input_error(
        "'{}' names no feature of '{}'. The map has {}; the matrix has {}. Check that it is the "
        "map of this platform.",
        map_file, matrix_file, list_names(map.columns[id_column], 3), list_names(ids, 3));
  }
  Names names;
  for (const std::string& id : ids) names.emplace_back(name_of.contains(id) ? name_of.at(id) : "");
  return names;
}

Names read_gene_list(const std::string& file) {
  Lines lines(file);
  const Names first = lines.peek(50);
  const auto has = [&](char c) {
    return std::ranges::any_of(first, [&](const std::string& line) {
      return !line.starts_with('#') && line.find(c) != std::string::npos;
    });
  };
  Records records(lines, has('\t') ? '\t' : has(';') ? ';' : ',');
  Names genes;
  std::optional<Index> column;
  for (Fields fields; records.next(fields);) {
    if (fields[0].starts_with('#')) continue;
    if (!column) {
      const Names titles{"feature",     "gene",        "genes",   "symbol",
                         "gene_symbol", "gene symbol", "gene_id", "gene_name"};
      const Indices titled = where(std::ssize(fields), [&](Index c) {
        return std::ranges::count(titles, lower_case(trim(fields[c]))) > 0;
      });
      column = titled.empty() ? 0 : titled[0];
      if (!titled.empty()) continue;
    }
    const std::string name = *column < std::ssize(fields) ? lines.text(fields[*column]) : "";
    // cosift's own tables put an apostrophe before a name that a spreadsheet would run.
    if (!name.empty())
      genes.push_back(name[0] == '\'' && name.find_first_of("=+-@") == 1 ? name.substr(1) : name);
  }
  if (genes.empty()) throw input_error("'{}' lists no gene. Give one name a line.", file);
  return genes;
}

}  // namespace cosift
