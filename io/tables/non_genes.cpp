#include "io/tables/non_genes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "io/names/name_parts.h"
#include "io/source/source_subset.h"
#include "io/tables/name_kinds.h"
#include "io/text/shell_word.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

constexpr std::string_view gene_type = "Gene Expression";

// MaxQuant's decoys and contaminants, whose type is the title of the column that marks them.
Names protein_types(const Source& source) {
  Names types;
  for (const Annotation& column : source.feature_columns) {
    if (!word_lists::false_protein_titles.has(alphanumeric_key(column.name))) continue;
    const Names marks = column.values();
    if (std::ranges::count(marks, "-") > 0) continue;  // A strand.
    types.resize(marks.size());
    for (std::size_t j = 0; j < marks.size(); ++j) {
      if (marks[j] == "+" && types[j].empty()) types[j] = column.name;
    }
  }
  return types;
}

// Empty for a feature of no known type. A column of types counts if it marks some as genes.
Names feature_types(const Source& source) {
  for (const std::string& name : word_lists::feature_type_titles) {
    const auto found = find_name(names_of(source.feature_columns), name);
    if (!found) continue;
    Names types = source.feature_columns[*found].values();
    if (std::ranges::count(types, gene_type) > 0) return types;
  }
  return protein_types(source);
}

bool looks_like_antibody(const std::string& name) {
  return word_lists::antibody_parts.occurs_in(name) || word_lists::antibody_prefixes.starts(name) ||
         word_lists::antibody_suffixes.ends(name);
}

}  // namespace

void set_aside_non_genes(Source& source, const ReadOptions& options) {
  const Names names = source.feature_names.values();
  const Names types = feature_types(source);
  const Names of_model = distinct(options.known_features);
  // An antibody often has its gene's name, and then the model's feature is the gene.
  const Names genes = distinct(
      pick(names, where(std::ssize(types), [&](Index j) { return types[j] == gene_type; })));
  const auto is_wanted = [&](const std::string& name) {
    return find_name(options.measured, name) ||
           (std::ranges::binary_search(of_model, name) && !std::ranges::binary_search(genes, name));
  };
  Indices kept;
  Names tallies;
  Names untyped_antibodies;
  std::map<std::string, Names> of_type;
  for (Index j = 0; j < std::ssize(names); ++j) {
    const std::string& name = names[j];
    const bool is_other = !types.empty() && types[j] != gene_type && !types[j].empty();
    if (is_other && !find_name(options.measured, types[j]) && !is_wanted(name)) {
      of_type[types[j]].push_back(name);
    } else if (is_read_tally(name) && !is_wanted(name)) {
      tallies.push_back(name);
    } else {
      kept.push_back(j);
      if (types.empty() && looks_like_antibody(name) && !is_wanted(name))
        untyped_antibodies.push_back(name);
    }
  }
  if (!tallies.empty()) {
    source.notes.push_back(fmt::format(
        "Set aside as tallies of unassigned reads: {}; ⟦measured⟧ keeps those it names.",
        list_names(tallies)));
  }
  for (const auto& [type, members] : of_type) {
    source.notes.push_back(fmt::format(
        "Set aside {0} of the type {1} ({2}); ⟦measured={3}⟧ keeps them.",
        counted(std::ssize(members), "feature"), type, list_names(members, 3), shell_word(type)));
  }
  if (!untyped_antibodies.empty() && 2 * untyped_antibodies.size() < kept.size()) {
    source.warnings.push_back(fmt::format(
        "took {} named like antibodies for genes: {}. Remove them from the file, or confirm them "
        "with ⟦measured⟧.",
        counted(std::ssize(untyped_antibodies), "feature"), list_names(untyped_antibodies, 5)));
  }
  if (kept.size() < names.size()) keep_features(source, kept);
}

}  // namespace cosift
