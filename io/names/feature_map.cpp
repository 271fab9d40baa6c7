#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/error.h"
#include "io/names/gene_lists.h"
#include "io/names/gene_names.h"
#include "io/text/table_head.h"
#include "io/text/word_lists.h"

namespace cosift {
namespace {

Index id_column_of(const TextTable& map, const Names& ids) {
  const std::unordered_set<std::string_view> known(ids.begin(), ids.end());
  Indices matches;
  for (const Names& column : map.columns) {
    matches.push_back(
        std::ranges::count_if(column, [&](const std::string& id) { return known.contains(id); }));
  }
  // Loose matching is slow on a platform's many columns, and is seldom needed.
  if (2 * std::ranges::max(matches) < std::min(std::ssize(ids), std::ssize(map.columns[0]))) {
    for (std::size_t c = 0; c < matches.size(); ++c)
      matches[c] = std::max(matches[c], GeneMatch(ids, map.columns[c]).count());
  }
  return std::ranges::max_element(matches) - matches.begin();
}

Index symbol_column(const TextTable& map, Index id_column, const std::string& file) {
  const Indices others = where(std::ssize(map.header), [&](Index c) { return c != id_column; });
  if (others.size() == 1) return others[0];
  for (const std::string& word : word_lists::symbol_title_parts) {
    for (const Index c : others) {
      if (lower_case(map.header[c]).find(word) != std::string::npos) return c;
    }
  }
  throw input_error(
      "'{}' has the columns {}, and none is named as the genes' symbols. Name that one 'symbol'.",
      file, list_names(map.header));
}

}  // namespace

ListedGenes mapped_names(const Names& ids, const std::string& map_file,
                         const std::string& matrix_file) {
  const TextTable map = TextTable::read(map_file);
  const Index id_column = id_column_of(map, ids);
  const Index name_column = symbol_column(map, id_column, map_file);
  // A map of two columns may have no header.
  const Names keys = concatenated({map.header[id_column]}, map.columns[id_column]);
  const Names symbols = concatenated({map.header[name_column]}, map.columns[name_column]);
  const GeneMatch match(keys, ids, GeneMatch::Expect::some);
  std::unordered_map<std::string_view, std::string_view> name_of;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const std::string& name = symbols[row];
    if (is_missing(name) || name == "---" || !match.has(keys[row])) continue;
    if (const auto [entry, is_new] = name_of.emplace(match.of(keys[row]), name);
        entry->second != name) {
      throw input_error("'{}' maps '{}' to both {} and {}. Keep one, or neither.", map_file,
                        keys[row], entry->second, name);
    }
  }
  ListedGenes mapped;
  Names shared;
  for (const std::string& id : ids) {
    const std::string name(name_of.contains(id) ? name_of.at(id) : "");
    const Names genes = genes_within(name);
    if (genes.size() > 1) shared.push_back(fmt::format("{} ({})", id, name));
    mapped.names.push_back(genes.size() > 1 ? "" : genes[0]);
  }
  if (std::ranges::count(mapped.names, "") == std::ssize(ids)) {
    throw input_error(
        "'{}' names no feature of '{}'. The map has {}; the matrix has {}. Check that it is the "
        "map of this platform.",
        map_file, matrix_file, list_names(map.columns[id_column], 3), list_names(ids, 3));
  }
  match.report(keys, fmt::format("'{}' to '{}'", map_file, matrix_file), mapped.notes,
               mapped.warnings);
  if (!shared.empty()) {
    mapped.notes.push_back(fmt::format("{} gives several genes, and so no name, to {}: {}.",
                                       map_file, counted(std::ssize(shared), "feature"),
                                       list_names(shared, 3)));
  }
  return mapped;
}

}  // namespace cosift
