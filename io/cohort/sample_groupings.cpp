#include "io/cohort/sample_groupings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <unordered_map>

#include "engine/checks/sketches.h"
#include "io/cohort/joined_files.h"
#include "io/names/name_parts.h"
#include "io/text/word_lists.h"

namespace cosift {
namespace {

using Role = Grouping::Role;

// `donor_id` names individuals, and `donor_age` may tell them apart.
Role role_of_column(const std::string& name) {
  if (name == file_annotation) return Role::file;
  Names words = words_of(name);
  for (std::string& word : words) {
    word.erase(word.find_last_not_of("0123456789") + 1);
    for (const std::string_view ending : {"id", "s", "es"}) {
      if (!word.ends_with(ending)) continue;
      const std::string stem = word.substr(0, word.size() - ending.size());
      if (word_lists::individuals.has(stem) || word_lists::batches.has(stem)) word = stem;
    }
  }
  std::erase_if(words,
                [](const auto& word) { return word.empty() || word_lists::id_words.has(word); });
  if (words.empty() || word_lists::kind_words.has_any(words)) return Role::unknown;
  if (word_lists::individuals.has_all(words) || words == Names{"cell", "line"})
    return Role::individual;
  const bool is_suspected = word_lists::individuals.has_any(words) || words == Names{"source"};
  std::erase_if(words, [](const auto& word) { return word_lists::batch_steps.has(word); });
  if (!words.empty() && word_lists::batches.has_all(words)) return Role::batch;
  return is_suspected ? Role::suspected : Role::unknown;
}

// Words such as `healthy` or `primary` name no individual, if they are few.
void blank_placeholders(Names& values) {
  Names words;
  for (const std::string& value : values) {
    if (value.size() > 2 && !has_digit(value) && std::ranges::count(words, value) == 0)
      words.push_back(value);
    if (words.size() >= 5) return;
  }
  for (const std::string& word : words) std::ranges::replace(values, word, std::string());
}

// TCGA-A1-A0SB of TCGA-A1-A0SB-01A, and GTEX-1117F of GTEX-1117F-0226.
std::string donor_in_barcode(const std::string& name) {
  std::string barcode = lower_case(name);
  if (!word_lists::sample_barcode_prefixes.starts(barcode)) return {};
  std::ranges::replace(barcode, '.', '-');
  const Index parts = barcode.starts_with("gtex") ? 2 : 3;
  return list_names(first_of(split(barcode, '-'), parts));
}

// Where a run of letters or of digits ends, and the rest of the name begins.
Indices cuts_in(const std::string& name) {
  const auto kind = [&](Index k) {
    const auto c = static_cast<unsigned char>(name[k]);
    return std::isdigit(c) != 0 ? 1 : std::ispunct(c) != 0 || c == ' ' ? 0 : 2;
  };
  return where(std::ssize(name),
               [&](Index k) { return k > 0 && kind(k - 1) != 0 && kind(k - 1) != kind(k); });
}

template <class Text>
std::vector<int> codes_of_values(const std::vector<Text>& values) {
  std::unordered_map<std::string_view, int> numbers{{"", unlabelled}};
  std::vector<int> codes;
  codes.reserve(values.size());
  for (const Text& value : values)
    codes.push_back(numbers.try_emplace(value, numbers.size() - 1).first->second);
  return codes;
}

// By how the names begin or end: M309 of M309_1, of rep2_M309, and of M309_AAACCTG. The coarsest
// come first. A part without a digit may be a cell type or a treatment.
void add_name_parts(std::vector<Grouping>& groupings, const Names& names, const std::string& source,
                    const std::string& subject) {
  constexpr Index most_cuts = 8;
  std::vector<Indices> cuts;
  std::ranges::transform(names, std::back_inserter(cuts), cuts_in);
  const Index count = std::min(most_cuts, std::ssize(std::ranges::max(cuts, {}, &Indices::size)));
  for (Index k = 0; k <= count; ++k) {
    for (const bool is_start : {true, false}) {
      std::vector<std::string_view> parts(names.begin(), names.end());
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (k >= std::ssize(cuts[i])) continue;
        parts[i] = is_start ? parts[i].substr(0, cuts[i][k]) : parts[i].substr(cuts[i].rbegin()[k]);
      }
      groupings.push_back({source, subject, has_digit(parts[0]) ? Role::suspected : Role::unknown,
                           codes_of_values(parts)});
    }
  }
}

}  // namespace

std::vector<Grouping> sample_groupings(const InputFile& file, const Indices& rows,
                                       const Names& in_use) {
  // An atlas has many columns, and its small sets are clusters.
  constexpr Index most_for_any_column = 2000;
  const bool has_sketches = std::ssize(rows) <= Sketches::most_points;
  std::vector<Grouping> groupings;
  for (const Annotation& column : file.source().sample_columns) {
    const Role role = role_of_column(column.name);
    if (find_name(in_use, column.name) ||
        (role == Role::unknown && std::ssize(rows) > most_for_any_column))
      continue;
    const std::string source = fmt::format("column '{}'", column.name);
    Names values = pick(column.values(), rows);
    if (role == Role::individual) blank_placeholders(values);
    groupings.push_back(
        {source, column.name, role, codes_of_values(values),
         role == Role::batch && word_lists::studies.has_any(words_of(column.name))});
    if (role == Role::individual && has_sketches && repeated_names(values).empty())
      add_name_parts(groupings, values, source, column.name);
  }
  if (has_sketches) {
    Names names = pick(file.sample_names(), rows);
    add_name_parts(groupings, names, "their names", "sample names");
    std::ranges::transform(names, names.begin(), donor_in_barcode);
    groupings.push_back({"their names", "sample names", Role::individual, codes_of_values(names)});
  }
  // A column that names the individuals has more sets than any fact about them.
  std::vector<std::pair<Role, int>> keys;
  for (const Grouping& grouping : groupings)
    keys.emplace_back(grouping.role,
                      grouping.role == Role::unknown ? -std::ranges::max(grouping.codes) : 0);
  Indices order = sequence(std::ssize(keys));
  std::ranges::stable_sort(order, {}, [&](Index k) { return keys[k]; });
  return pick(groupings, order);
}

}  // namespace cosift
