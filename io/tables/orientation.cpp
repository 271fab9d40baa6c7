#include "io/tables/orientation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <unordered_set>

#include "engine/base/error.h"
#include "io/names/name_parts.h"
#include "io/names/sample_match.h"
#include "io/tables/name_kinds.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

// A score of a name or a side is positive if it looks like the samples', negative for the genes'.

// For a repository's accession, which nobody would give to the other side.
int score_as_accession(const std::string& lower) {
  const auto first_digit = lower.find_first_of("0123456789");
  if (first_digit == std::string::npos) return 0;
  const std::string prefix = lower.substr(0, first_digit);
  const bool is_long = lower.size() >= first_digit + 4;
  if (word_lists::sample_barcode_prefixes.starts(lower)) return 1;
  if (is_long && word_lists::sample_accession_prefixes.has(prefix)) return 1;
  if (word_lists::probe_suffixes.ends(lower)) return -1;
  return is_long && word_lists::gene_accession_prefixes.starts(prefix) ? -1 : 0;
}

int score_by_spelling(const std::string& lower) {
  const auto is_number_after = [&](char letter) {
    return lower.size() > 1 && lower[0] == letter &&
           lower.find_first_not_of("0123456789_", 1) == std::string::npos;
  };
  if (word_lists::sample_name_prefixes.starts(lower) ||
      word_lists::sample_name_suffixes.ends(lower) || is_number_after('s'))
    return 1;
  if (word_lists::gene_name_prefixes.starts(lower) || is_number_after('g')) return -1;
  return score_as_accession(lower);
}

int majority_score(const Names& names, int (*score)(const std::string& lower)) {
  Index sum = 0;
  for (const std::string& name : names) sum += score(lower_case(name));
  if (2 * std::abs(sum) <= std::ssize(names)) return 0;
  return sum > 0 ? 1 : -1;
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

// What one side's names and their title say of it.
struct NameEvidence {
  Index length;
  int title;  // These three are scores.
  int spelling;
  int accessions;
  Index well_known_genes;
  bool are_symbols;
  bool are_numbers;
  bool are_absent;

  static NameEvidence of(const Side& side) {
    const Names& names = side.names;
    const Index well_known = std::ranges::count_if(names, [](const std::string& name) {
      return word_lists::well_known_genes.has(lower_case(name));
    });
    const auto is_numeral = [](const std::string& name) { return parse_number(name).has_value(); };
    return {.length = side.length,
            .title = side_of_title(side.title),
            .spelling = well_known > 0 ? -1 : majority_score(names, score_by_spelling),
            .accessions = majority_score(names, score_as_accession),
            .well_known_genes = well_known,
            .are_symbols = look_like_symbols(names),
            .are_numbers = std::ranges::all_of(names, is_numeral),
            .are_absent = names.empty()};
  }
};

enum class TitleIs : std::uint8_t { right, wrong, contested };

// A title can lie: Xena's corner cell is about the header, and a spreadsheet's stays in place when
// the table is transposed. `samples` and `genes` are the sides as the title has them.
TitleIs check_title(const NameEvidence& samples, const NameEvidence& genes) {
  const bool names_agree =
      samples.spelling > genes.spelling || samples.accessions > 0 || genes.accessions < 0;
  const bool names_disagree = samples.spelling < genes.spelling;
  const bool both_sides_disagree = samples.spelling < 0 && genes.spelling > 0;
  const bool accessions_disagree = samples.accessions < 0 || genes.accessions > 0;
  const bool samples_are_surely_genes = samples.well_known_genes > 1 && samples.are_symbols;
  const bool is_like_xena = samples.title > 0 && samples.are_symbols &&
                            samples.length > genes.length && !genes.are_numbers;

  if (names_agree) return TitleIs::right;
  if (names_disagree && (both_sides_disagree || accessions_disagree || samples_are_surely_genes))
    return TitleIs::wrong;
  if (genes.are_symbols || genes.are_absent) return TitleIs::right;
  if (is_like_xena) return TitleIs::contested;
  if (names_disagree && (genes.spelling > 0 || samples.are_symbols)) return TitleIs::contested;
  return TitleIs::right;
}

struct Orientation {
  Index lead = 0;  // Positive for samples in rows, negative for columns, and zero if unsettled.
  const char* reason = "";
  bool is_contested = false;
};

Orientation orientation_by_names(const NameEvidence& rows, const NameEvidence& columns) {
  const int titled = rows.title - columns.title;
  if (titled == 0) return {rows.spelling - columns.spelling, "the look of the names"};
  const TitleIs title = titled > 0 ? check_title(rows, columns) : check_title(columns, rows);
  if (title == TitleIs::right) return {titled, "the title of the names"};
  if (title == TitleIs::wrong) return {-titled, "the look of the names, which belies their title"};
  return {.is_contested = true};
}

// The scores of a side by what the run knows from elsewhere.

Index score_by_annotations(const Side& side, const ReadOptions& options) {
  const auto is_there = [&](const std::string& name) {
    return find_name(side.annotation_names, name).has_value();
  };
  return std::ranges::any_of(options.sample_columns, is_there) ? 1 : 0;
}

Index score_by_sheet(const Side& side, const ReadOptions& options) {
  return match_samples(side.names, options.known_samples).recognised();
}

Index score_by_label_count(const Side& side, const ReadOptions& options) {
  return side.length == options.sample_count ? 1 : 0;
}

Index score_by_model(const Side& side, const ReadOptions& options) {
  const std::unordered_set<std::string_view> genes(options.known_features.begin(),
                                                   options.known_features.end());
  return -std::ranges::count_if(side.names,
                                [&](const std::string& name) { return genes.contains(name); });
}

// The first evidence that tells the sides apart decides.
Orientation find_orientation(const Side& rows, const Side& columns, const ReadOptions& options) {
  const auto lead_by = [&](auto score) { return score(rows, options) - score(columns, options); };
  if (const Index lead = lead_by(score_by_annotations); lead != 0)
    return {lead, "the place of the sample annotations"};
  if (const Index lead = lead_by(score_by_sheet); lead != 0)
    return {lead, "the sample sheet's IDs"};
  if (const Index lead = lead_by(score_by_label_count); lead != 0)
    return {lead, "the number of labels"};
  if (const Index lead = lead_by(score_by_model); lead != 0) return {lead, "the model's genes"};
  return orientation_by_names(NameEvidence::of(rows), NameEvidence::of(columns));
}

}  // namespace

void orient(Source& source, const Side& rows, const Side& columns, const ReadOptions& options,
            const std::string& file) {
  if (options.samples_in) {
    source.samples_in = *options.samples_in;
    return;
  }
  const auto [lead, reason, is_contested] = find_orientation(rows, columns, options);
  if (lead == 0) {
    throw input_error(
        "'{}' has {} ({}) and {} ({}), and {} which are the samples. Add ⟦samples-in=rows⟧ "
        "or ⟦samples-in=columns⟧.",
        file, counted(rows.length, "row"),
        rows.names.empty() ? "unnamed" : list_names(rows.names, 3),
        counted(columns.length, "column"),
        columns.names.empty() ? "unnamed" : list_names(columns.names, 3),
        is_contested ? fmt::format("those names and the title '{}' disagree on",
                                   rows.title.empty() ? columns.title : rows.title)
                     : "nothing says");
  }
  source.samples_in = lead > 0 ? SamplesIn::rows : SamplesIn::columns;
  source.notes.push_back(fmt::format("Samples are in {}, going by {}; ⟦samples-in⟧ overrides that.",
                                     lead > 0 ? "rows" : "columns", reason));
}

}  // namespace cosift
