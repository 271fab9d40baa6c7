#include "io/tables/orientation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/names/name_parts.h"
#include "io/names/sample_match.h"
#include "io/tables/name_kinds.h"

namespace cosift {

namespace {

// How strongly a side looks like the samples: positive if it does, negative for the genes.
using Clue = std::function<int(const Side&)>;

bool starts_with_any(const std::string& text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

bool is_numbered(const std::string& text, char letter) {
  return text.size() > 1 && text[0] == letter &&
         text.find_first_not_of("0123456789_", 1) == std::string::npos;
}

int by_title(const Side& side) {
  return side_of_title(side.title);
}

bool is_well_known_gene(const std::string& lower) {
  constexpr std::array<std::string_view, 14> symbols{"actb", "gapdh", "tp53", "trp53", "egfr",
                                                     "myc",  "brca1", "esr1", "a1bg",  "b2m",
                                                     "cd4",  "kras",  "pten", "erbb2"};
  return std::ranges::count(symbols, lower) > 0;
}

// For a repository's accession, which nobody would give to the other side.
int side_of_accession(const std::string& lower) {
  const auto first_digit = lower.find_first_of("0123456789");
  if (first_digit == std::string::npos) return 0;
  const std::string prefix = lower.substr(0, first_digit);
  const bool is_long = lower.size() >= first_digit + 4;
  if (starts_with_any(lower, {"tcga-", "tcga.", "gtex-", "gtex.", "target-"}) ||
      (is_long && std::ranges::count(Names{"gsm", "srr", "err", "ach-"}, prefix) > 0))
    return 1;
  return lower.ends_with("_at") ||
                 (is_long && starts_with_any(prefix, {"ens", "ilmn_", "nm_", "fbgn", "wbgene"}))
             ? -1
             : 0;
}

int side_of_most(const Side& side, int (*side_of_name)(const std::string& lower)) {
  Index lead = 0;
  for (const std::string& name : side.names) lead += side_of_name(lower_case(name));
  return 2 * std::abs(lead) > std::ssize(side.names) ? (lead > 0 ? 1 : -1) : 0;
}

int by_accessions(const Side& side) {
  return side_of_most(side, side_of_accession);
}

Index well_known_genes(const Side& side) {
  return std::ranges::count_if(
      side.names, [](const std::string& name) { return is_well_known_gene(lower_case(name)); });
}

int by_spelling(const Side& side) {
  if (well_known_genes(side) > 0) return -1;
  return side_of_most(side, [](const std::string& name) {
    if (starts_with_any(name, {"gsm", "tcga", "gtex", "srr", "err", "sample", "patient", "cell"}) ||
        name.ends_with(".bam") || name.ends_with(".cel") || is_numbered(name, 's'))
      return 1;
    if (starts_with_any(name, {"ens", "gene", "probe"}) || is_numbered(name, 'g')) return -1;
    return side_of_accession(name);
  });
}

// Symbols are short and begin in many ways, where a study's IDs begin in few.
bool look_like_symbols(const Names& names) {
  constexpr std::size_t least_beginnings = 20;
  constexpr std::size_t usual_length = 10;
  std::unordered_set<std::string> beginnings;
  Index fitting = 0;
  for (const std::string& name : names) {
    const std::string shape = shape_of(name);
    if (name.size() > usual_length || !shape.starts_with('a') ||
        shape.find_first_not_of("a9-") != std::string::npos)
      continue;
    ++fitting;
    beginnings.insert(name.substr(0, std::min<std::size_t>(3, name.find_first_of("0123456789"))));
  }
  return 2 * fitting > std::ssize(names) && beginnings.size() >= least_beginnings;
}

// A title can lie: Xena's corner cell is about the header, and a spreadsheet's stays in place when
// the table is transposed. Names overrule it if they are beyond doubt, and if they are merely at
// odds with it nothing is settled. Positive for samples in rows.
struct LookOfNames {
  int lead = 0;
  const char* reason = "the look of the names";
  bool is_contested = false;

  static LookOfNames of(const Side& rows, const Side& columns) {
    const int title = by_title(rows) - by_title(columns);
    const int spelling = by_spelling(rows) - by_spelling(columns);
    if (title == 0) return {spelling};
    const LookOfNames as_titled{title, "the title of the names"};
    const Side& as_samples = title > 0 ? rows : columns;
    const Side& as_genes = title > 0 ? columns : rows;
    if (spelling * title > 0 || by_accessions(as_samples) > 0 || by_accessions(as_genes) < 0)
      return as_titled;
    if (spelling * title < 0 &&
        (std::abs(spelling) == 2 || by_accessions(as_samples) < 0 || by_accessions(as_genes) > 0 ||
         (well_known_genes(as_samples) > 1 && look_like_symbols(as_samples.names))))
      return {spelling, "the look of the names, which belies their title"};
    if (look_like_symbols(as_genes.names) || as_genes.names.empty()) return as_titled;
    const bool are_numbers = std::ranges::all_of(
        as_genes.names, [](const std::string& name) { return parse_number(name).has_value(); });
    const bool as_xena = by_title(as_samples) > 0 && as_samples.length > as_genes.length &&
                         look_like_symbols(as_samples.names) && !are_numbers;
    const bool is_at_odds =
        spelling * title < 0 && (by_spelling(as_genes) > 0 || look_like_symbols(as_samples.names));
    return as_xena || is_at_odds ? LookOfNames{.is_contested = true} : as_titled;
  }
};

Clue overlap_with(const Names& known, int sign) {
  return [set = std::unordered_set<std::string_view>(known.begin(), known.end()),
          sign](const Side& side) {
    return sign * static_cast<int>(std::ranges::count_if(
                      side.names, [&](const std::string& name) { return set.contains(name); }));
  };
}

}  // namespace

void orient(Source& source, const Side& rows, const Side& columns, const ReadOptions& options,
            const std::string& file) {
  if (options.samples_in) {
    source.samples_in = *options.samples_in;
    return;
  }
  const auto has_wanted_column = [&](const Side& side) {
    return std::ranges::any_of(options.sample_columns,
                               [&](const std::string& name) {
                                 return find_name(side.annotation_names, name).has_value();
                               })
               ? 1
               : 0;
  };
  const std::vector<std::pair<const char*, Clue>> clues{
      {"the place of the sample annotations", has_wanted_column},
      {"the sample sheet's IDs",
       [&](const Side& side) {
         return static_cast<int>(match_samples(side.names, options.known_samples).recognised());
       }},
      {"the number of labels",
       [&](const Side& side) { return side.length == options.sample_count ? 1 : 0; }},
      {"the model's genes", overlap_with(options.known_features, -1)}};
  const auto settles = [&](int lead, const char* reason) {
    if (lead == 0) return false;
    source.samples_in = lead > 0 ? SamplesIn::rows : SamplesIn::columns;
    source.notes.push_back(
        fmt::format("Samples are in {}, going by {}; ⟦samples-in⟧ overrides that.",
                    lead > 0 ? "rows" : "columns", reason));
    return true;
  };
  for (const auto& [reason, clue] : clues) {
    if (settles(clue(rows) - clue(columns), reason)) return;
  }
  const LookOfNames look = LookOfNames::of(rows, columns);
  if (settles(look.lead, look.reason)) return;
  throw input_error(
      "'{}' has {} ({}) and {} ({}), and {} which are the samples. Add ⟦samples-in=rows⟧ "
      "or ⟦samples-in=columns⟧.",
      file, counted(rows.length, "row"), rows.names.empty() ? "unnamed" : list_names(rows.names, 3),
      counted(columns.length, "column"),
      columns.names.empty() ? "unnamed" : list_names(columns.names, 3),
      look.is_contested ? fmt::format("those names and the title '{}' disagree on",
                                      rows.title.empty() ? columns.title : rows.title)
                        : "nothing says");
}

}  // namespace cosift
