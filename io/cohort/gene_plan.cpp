#include "io/cohort/gene_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "io/cohort/panel_genes.h"
#include "io/cohort/shared_genes.h"
#include "io/names/gene_lists.h"
#include "io/names/gene_names.h"

namespace cosift {

namespace {

void keep_listed(GenePlan& plan, Names& names, const GeneOptions& options,
                 const std::string& matrix_file) {
  const std::string& list_file = options.feature_list;
  const ListedGenes list =
      options.listed != nullptr ? ListedGenes{*options.listed} : read_gene_list(list_file, names);
  plan.tell(list.notes, list.warnings);
  plan.list_is_result = list.is_result;
  const Names listed = distinct(list.names);
  const GeneMatch match(listed, names);
  Names absent;
  std::unordered_set<std::string> kept;
  for (const std::string& name : listed)
    match.has(name) ? void(kept.insert(match.of(name))) : absent.push_back(name);
  if (!absent.empty()) {
    throw input_error("'{}' lacks {} of the {} in '{}': {}.{} Remove them from the list.",
                      matrix_file, absent.size(), counted(std::ssize(listed), "gene"), list_file,
                      list_names(absent, 30), match.doubts(absent));
  }
  match.report(listed, fmt::format("'{}' to '{}'", list_file, matrix_file), plan.notes,
               plan.warnings);
  for (std::string& name : names) {
    if (!kept.contains(name)) name.clear();
  }
}

// A list that names a gene which a filter then drops must not lose it in silence.
void keep_only(GenePlan& plan, Names& names, const Subset& subset, std::string_view option,
               const std::string& list_file) {
  plan.tell(subset.notes, subset.warnings);
  Names dropped;
  for (Index j = 0; j < std::ssize(names); ++j) {
    if (!names[j].empty() && !std::ranges::binary_search(subset.kept, j))
      dropped.push_back(std::exchange(names[j], ""));
  }
  if (std::ranges::count(names, "") == std::ssize(names))
    throw input_error("{} leaves none of the genes that the other options keep. Ask for less.",
                      option);
  if (list_file.empty() || dropped.empty()) return;
  plan.warnings.push_back(fmt::format("{} left out {} of '{}': {}.", option,
                                      counted(std::ssize(dropped), "gene"), list_file,
                                      list_names(dropped, 10)));
}

void warn_of_joint_names(GenePlan& plan, const Names& names, const std::string& file) {
  const Names joint = pick(names, where(std::ssize(names), [&](Index j) {
                             return names[j].find("///") != std::string::npos;
                           }));
  if (joint.empty()) return;
  plan.warnings.push_back(
      fmt::format("'{}' gives several genes as the name of {} ({}). They are used as they are, and "
                  "will match no "
                  "list or gene set. Name the features with ⟦feature-map⟧ to drop them.",
                  file, counted(std::ssize(joint), "feature"), list_names(joint, 3)));
}

// Empty for the features that are not used.
Names chosen_names(GenePlan& plan, const InputFile& file, const GeneOptions& options) {
  const ListedGenes named =
      options.feature_map.empty()
          ? ListedGenes{file.feature_names()}
          : mapped_names(file.feature_names(), options.feature_map, file.path());
  plan.tell(named.notes, named.warnings);
  Names all = named.names;
  std::ranges::replace(all, std::string("---"), std::string());  // Affymetrix's mark for no gene.
  if (const Index unnamed = std::ranges::count(all, ""); !options.feature_map.empty()) {
    plan.notes.push_back(fmt::format("{} named {} of {}; the other {} were dropped.",
                                     options.feature_map, std::ssize(all) - unnamed,
                                     counted(std::ssize(all), "feature"), unnamed));
  } else if (unnamed == std::ssize(all)) {
    throw input_error(
        "the genes of '{}' have no names. Name them, or choose the column that does with "
        "⟦feature-column⟧.",
        file.path());
  } else if (unnamed > 0) {
    plan.warnings.push_back(
        fmt::format("left out {} of '{}' with no name.", counted(unnamed, "feature"), file.path()));
  }
  const Subset shared = options.shared_with.empty()
                            ? Subset{sequence(std::ssize(all))}
                            : shared_features(file, all, options.shared_with, options.shared);
  plan.comparable = shared.kept;
  const std::string& list = options.feature_list;
  if (!list.empty()) keep_listed(plan, all, options, file.path());
  keep_only(plan, all, features_where(file, options.conditions), "⟦genes-where⟧", list);
  keep_only(plan, all, shared, "⟦shared-with⟧", list);
  if (!options.excluded.empty())
    keep_only(plan, all, not_excluded(all, options.excluded), "⟦exclude⟧", list);
  for (const Index feature : options.set_aside) {
    all[feature].clear();
    std::erase(plan.comparable, feature);
  }
  warn_of_joint_names(plan, all, file.path());
  return all;
}

}  // namespace

GenePlan GenePlan::of(const InputFile& file, const GeneOptions& options) {
  GenePlan plan;
  const Names all = chosen_names(plan, file, options);
  plan.loading.sources = where(std::ssize(all), [&](Index j) { return !all[j].empty(); });
  plan.names = pick(all, plan.loading.sources);
  const Names repeated = repeated_names(plan.names);
  if (repeated.empty()) return plan;
  if (options.duplicates == Duplicates::refuse) {
    throw input_error(
        "'{}' repeats {} ({}), so a model could not find its genes by name. Add "
        "⟦duplicates=max-mean⟧, mean or sum, or name the genes by another column with "
        "⟦feature-column⟧.",
        file.path(), counted(std::ssize(repeated), "gene name"), list_names(repeated, 5));
  }
  std::unordered_map<std::string_view, Index> first_with;
  for (Index j = 0; j < std::ssize(plan.names); ++j)
    plan.first_duplicate.push_back(first_with.emplace(plan.names[j], j).first->second);
  plan.notes.push_back(fmt::format("{} share {}, collapsed by {}.",
                                   counted(std::ssize(plan.names), "feature"),
                                   counted(std::ssize(first_with), "name"),
                                   duplicates_names[static_cast<int>(options.duplicates)]));
  if (options.duplicates == Duplicates::max_mean) return plan;
  const Indices firsts = plan.distinct_columns();
  plan.loading.targets = positions_in(firsts, std::exchange(plan.first_duplicate, {}));
  plan.loading.average = options.duplicates == Duplicates::mean;
  plan.names = pick(plan.names, firsts);
  return plan;
}

void GenePlan::tell(const Names& more_notes, const Names& more_warnings) {
  notes = concatenated(std::move(notes), more_notes);
  warnings = concatenated(std::move(warnings), more_warnings);
}

std::vector<Indices> GenePlan::sources_of(const Indices& columns) const {
  std::vector<Indices> all(names.size());
  for (Index k = 0; k < std::ssize(loading.sources); ++k)
    all[loading.targets.empty() ? k : loading.targets[k]].push_back(loading.sources[k]);
  return pick(all, columns);
}

Indices GenePlan::distinct_columns() const {
  return first_duplicate.empty() ? sequence(std::ssize(names)) : distinct(first_duplicate);
}

}  // namespace cosift
