#include "io/cohort/sample_groupings.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "engine/checks/sketches.h"
#include "io/names/name_parts.h"
#include "io/text/word_lists.h"

namespace cosift {
namespace {

// `donor_id` names individuals, and `donor_age` does not.
Grouping::Role role_of_column(const std::string& name) {
  Names words = words_of(name);
  for (std::string& word : words) {
    word.erase(word.find_last_not_of("0123456789") + 1);
    if (word.size() > 4 && word.ends_with("id")) word.resize(word.size() - 2);
  }
  std::erase_if(words,
                [](const auto& word) { return word.empty() || word_lists::id_words.has(word); });
  if (words.empty()) return Grouping::Role::unknown;
  if (word_lists::individuals.has_all(words) || words == Names{"cell", "line"})
    return Grouping::Role::individual;
  std::erase_if(words, [](const auto& word) { return word_lists::batch_steps.has(word); });
  return !words.empty() && word_lists::batches.has_all(words) ? Grouping::Role::batch
                                                              : Grouping::Role::unknown;
}

// TCGA-A1-A0SB of TCGA-A1-A0SB-01A, and GTEX-1117F of GTEX-1117F-0226.
std::string donor_in_barcode(const std::string& name) {
  std::string barcode = lower_case(name);
  if (!word_lists::sample_barcode_prefixes.starts(barcode)) return {};
  std::ranges::replace(barcode, '.', '-');
  const Index parts = barcode.starts_with("gtex") ? 2 : 3;
  return list_names(first_of(split(barcode, '-'), parts));
}

// M309 of M309_1, M309.rep2, M309-B and M309a.
std::string name_stem(const std::string& name) {
  constexpr std::size_t longest_suffix = 6;
  const std::size_t cut = name.find_last_of("_.- ");
  if (cut != std::string::npos && cut > 0 && name.size() - cut <= longest_suffix)
    return name.substr(0, cut);
  return shape_of(name).ends_with("9a") ? name.substr(0, name.find_last_of("0123456789") + 1)
                                        : name;
}

std::vector<int> codes_of_values(const Names& values) {
  std::unordered_map<std::string_view, int> numbers{{"", unlabelled}};
  std::vector<int> codes;
  codes.reserve(values.size());
  for (const std::string& value : values)
    codes.push_back(numbers.try_emplace(value, numbers.size() - 1).first->second);
  return codes;
}

}  // namespace

std::vector<Grouping> sample_groupings(const InputFile& file, const Indices& rows,
                                       const Names& in_use) {
  // An atlas has many columns, and its small sets are clusters.
  constexpr Index most_for_any_column = 2000;
  std::vector<Grouping> groupings;
  for (const Annotation& column : file.source().sample_columns) {
    const Grouping::Role role = role_of_column(column.name);
    if (find_name(in_use, column.name) ||
        (role == Grouping::Role::unknown && std::ssize(rows) > most_for_any_column))
      continue;
    groupings.push_back({fmt::format("column '{}'", column.name), column.name, role,
                         codes_of_values(pick(column.values(), rows))});
  }
  const auto add_by_name = [&](Grouping::Role role, std::string (*part_of)(const std::string&)) {
    Names parts;
    for (const Index row : rows) parts.push_back(part_of(file.sample_names()[row]));
    groupings.push_back({"their names", "sample names", role, codes_of_values(parts)});
  };
  if (std::ssize(rows) <= Sketches::most_points) {
    add_by_name(Grouping::Role::individual, donor_in_barcode);
    add_by_name(Grouping::Role::name_stem, name_stem);
  }
  std::ranges::stable_sort(groupings, {}, &Grouping::role);
  return groupings;
}

}  // namespace cosift
