#include "io/input/gene_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "engine/base/error.h"
#include "io/input/gene_lists.h"

namespace cosift {

namespace {

void keep_listed(Names& names, const std::string& list_file, const std::string& matrix_file) {
  const Names listed = distinct(read_gene_list(list_file));
  Names absent;
  std::ranges::set_difference(listed, distinct(names), std::back_inserter(absent));
  if (!absent.empty()) {
    throw input_error("'{}' lacks {} of the {} in '{}': {}. Remove them from the list.",
                      matrix_file, absent.size(), counted(std::ssize(listed), "gene"), list_file,
                      list_names(absent, 30));
  }
  for (std::string& name : names) {
    if (!std::ranges::binary_search(listed, name)) name.clear();
  }
}

}  // namespace

GenePlan GenePlan::of(const InputFile& file, const GeneOptions& options) {
  Names all = options.feature_map.empty()
                  ? file.feature_names()
                  : mapped_names(file.feature_names(), options.feature_map, file.path());
  GenePlan plan;
  if (const Index unnamed = std::ranges::count(all, ""); !options.feature_map.empty()) {
    plan.notes.push_back(fmt::format("{} named {} of {}; the other {} were dropped.",
                                     options.feature_map, std::ssize(all) - unnamed,
                                     counted(std::ssize(all), "feature"), unnamed));
  } else if (unnamed == std::ssize(all)) {
    throw input_error(
        "the genes of '{}' have no names. Name them, or choose the column that does with "
        "--feature-column.",
        file.path());
  } else if (unnamed > 0) {
    plan.warnings.push_back(
        fmt::format("left out {} of '{}' with no name.", counted(unnamed, "feature"), file.path()));
  }
  if (!options.feature_list.empty()) keep_listed(all, options.feature_list, file.path());
  plan.loading.sources = where(std::ssize(all), [&](Index j) { return !all[j].empty(); });
  plan.names = pick(all, plan.loading.sources);
  const Names repeated = repeated_names(plan.names);
  if (repeated.empty()) return plan;
  if (options.duplicates == Duplicates::refuse) {
    throw input_error(
        "'{}' repeats {} ({}), so a model could not find its genes by name. Add --duplicates "
        "max-mean, mean or sum, or name the genes by another column with --feature-column.",
        file.path(), counted(std::ssize(repeated), "gene name"), list_names(repeated, 5));
  }
  std::unordered_map<std::string_view, Index> first_with;
  for (Index j = 0; j < std::ssize(plan.names); ++j)
    plan.namesakes.push_back(first_with.emplace(plan.names[j], j).first->second);
  plan.notes.push_back(fmt::format("{} share {}, collapsed by {}.",
                                   counted(std::ssize(plan.names), "feature"),
                                   counted(std::ssize(first_with), "name"),
                                   duplicates_names[static_cast<int>(options.duplicates)]));
  if (options.duplicates == Duplicates::max_mean) return plan;
  const Indices firsts = plan.distinct_columns();
  plan.loading.targets = positions_in(firsts, std::exchange(plan.namesakes, {}));
  plan.loading.average = options.duplicates == Duplicates::mean;
  plan.names = pick(plan.names, firsts);
  return plan;
}

std::vector<Indices> GenePlan::sources_of(const Indices& columns) const {
  std::vector<Indices> all(names.size());
  for (Index k = 0; k < std::ssize(loading.sources); ++k)
    all[loading.targets.empty() ? k : loading.targets[k]].push_back(loading.sources[k]);
  return pick(all, columns);
}

Indices GenePlan::distinct_columns() const {
  return namesakes.empty() ? sequence(std::ssize(names)) : distinct(namesakes);
}

}  // namespace cosift
