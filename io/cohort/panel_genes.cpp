#include "io/cohort/panel_genes.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <regex>

#include "engine/base/error.h"
#include "io/names/gene_lists.h"
#include "io/names/gene_names.h"
#include "io/text/records.h"
#include "io/text/spelling.h"

namespace cosift {

Subset not_excluded(const Names& names, const std::string& pattern) {
  Subset subset;
  Names excluded;
  try {
    const std::regex expression(pattern, std::regex::nosubs);
    for (Index j = 0; j < std::ssize(names); ++j) {
      const bool matches = !names[j].empty() && std::regex_search(names[j], expression);
      matches ? excluded.push_back(names[j]) : subset.kept.push_back(j);
    }
  } catch (const std::regex_error&) {
    throw input_error(
        "⟦exclude⟧ takes a regular expression such as '^(MT-|RP[LS])', and '{}' is none.", pattern);
  }
  if (excluded.empty()) {
    subset.warnings.push_back(fmt::format(
        "⟦exclude⟧ matches no gene with '{}'. Letter case counts, and | separates alternatives.",
        pattern));
  } else {
    subset.notes.push_back(fmt::format("⟦exclude⟧ keeps {} out of the choice: {}.",
                                       counted(std::ssize(excluded), "gene"),
                                       list_names(excluded, 5)));
  }
  return subset;
}

void find_included(GenePlan& plan, const InputFile& file, const GeneOptions& options) {
  Names wanted = options.included;
  std::error_code ignored;
  if (wanted.size() == 1 && std::filesystem::exists(wanted[0], ignored) &&
      !std::filesystem::is_directory(wanted[0], ignored)) {
    plan.included_file = wanted[0];
    const ListedGenes list = read_gene_list(wanted[0], plan.names);
    plan.tell(list.notes, list.warnings);
    plan.included_is_result = list.is_result;
    wanted = list.names;
  }
  wanted = distinct(wanted);
  const GeneMatch match(wanted, plan.names);
  Names absent;
  for (const std::string& name : wanted) {
    if (match.has(name)) {
      plan.included.push_back(std::ranges::find(plan.names, match.of(name)) - plan.names.begin());
    } else {
      absent.push_back(name);
    }
  }
  if (GeneMatch(absent, file.feature_names()).count() == std::ssize(absent) && !absent.empty()) {
    throw input_error(
        "⟦include⟧ names {} that ⟦exclude⟧ or another option leaves out or renames: {}. Change one "
        "of the two.",
        counted(std::ssize(absent), "gene"), list_names(absent, 30));
  }
  if (!absent.empty()) {
    throw input_error(
        "⟦include⟧ names {} not among those used from '{}': {}.{} Give its genes' names, or a file "
        "that lists them.",
        counted(std::ssize(absent), "gene"), file.path(), list_names(absent, 30),
        match.doubts(absent));
  }
  match.report(wanted, fmt::format("⟦include⟧ to '{}'", file.path()), plan.notes, plan.warnings);
  plan.included = distinct(plan.included);
}

void find_penalties(GenePlan& plan, const InputFile& file, const GeneOptions& options) {
  const GeneNumbers list = options.penalised != nullptr && options.penalties != nullptr
                               ? GeneNumbers{{*options.penalised}, *options.penalties}
                               : read_gene_numbers(options.penalty_file, plan.names);
  plan.tell(list.notes, list.warnings);
  const GeneMatch match(list.names, plan.names);
  const bool has_commas = has_decimal_commas(list.numbers);
  std::map<std::string, double> factors;
  Names absent;
  for (std::size_t k = 0; k < list.names.size(); ++k) {
    const std::string& name = list.names[k];
    const std::string& text = list.numbers.at(k);
    const double factor =
        lower_case(text) == "inf"
            ? INFINITY
            : (has_commas ? parse_decimal_comma(text) : parse_number(text)).value_or(NAN);
    if (!(factor >= 0))
      throw input_error(
          "⟦penalty-factor⟧ gives '{}' the value '{}'. Give a number of 0 or more, or Inf.", name,
          text);
    if (!match.has(name)) {
      absent.push_back(name);
    } else if (factors.try_emplace(match.of(name), factor).first->second != factor) {
      throw input_error("⟦penalty-factor⟧ gives '{}' two different values. Keep one.", name);
    }
  }
  if (factors.empty()) {
    throw input_error(
        "⟦penalty-factor⟧ names no gene of '{}', whose own are such as {}. Use those names.",
        file.path(), list_names(first_of(plan.names, 3)));
  }
  match.report(list.names, fmt::format("⟦penalty-factor⟧ to '{}'", file.path()), plan.notes,
               plan.warnings);
  if (!absent.empty())
    plan.warnings.push_back(fmt::format("ignored {} of ⟦penalty-factor⟧ not among those used: {}.",
                                        counted(std::ssize(absent), "gene"),
                                        list_names(absent, 5)));
  for (const std::string& name : plan.names)
    plan.penalty_factors.push_back(factors.contains(name) ? factors.at(name) : 1);
  plan.notes.push_back(
      fmt::format("⟦penalty-factor⟧ sets the penalty of {}; any other has the factor 1.",
                  counted(std::ssize(factors), "gene")));
}

std::vector<double> count_shares_of(const Communicator& comm, const RowMatrix& counts,
                                    const Indices& rows) {
  std::vector<double> shares(counts.columns());
  for (const Index row : rows) {
    counts.for_each_stored(row, [&](Index j, double value) {
      if (value > 0 && value < largest_value) shares[j] += value;
    });
  }
  comm.sum(shares);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  // Rounded, so that the order of the sum does not show.
  for (double& share : shares) share = total > 0 ? static_cast<float>(share / total) : 0;
  return shares;
}

}  // namespace cosift
