#include "io/input/sheet_ids.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/error.h"

namespace cosift {

namespace {

constexpr Index none = SampleMatch::none;
// Each costs a pass over all samples, and a sheet may have thousands.
constexpr Index most_columns_tried = 24;

Index count_distinct(const Names& column) {
  return std::ssize(NameIndex(column).distinct_places());
}

bool holds_numbers(const Names& column) {
  return std::ranges::all_of(
      column, [](const std::string& value) { return is_number(value) || is_missing(value); });
}

bool holds_fractions(const Names& column) {
  return holds_numbers(column) && std::ranges::any_of(column, [](const std::string& value) {
           return std::fmod(parse_number(value).value_or(0), 1) != 0;
         });
}

bool numbers_the_rows(const Names& column) {
  const Index first = !column.empty() && column[0] == "0" ? 0 : 1;
  for (Index row = 0; row < std::ssize(column); ++row) {
    if (column[row] != std::to_string(first + row)) return false;
  }
  return true;
}

bool is_title_of_ids(const std::string& title) {
  const std::string lower = lower_case(title);
  return lower == "id" || lower == "sample" || lower == "patient" || lower.ends_with("barcode") ||
         lower.ends_with("_id") || lower.ends_with(" id") || lower.ends_with(".id") ||
         title.ends_with("ID");
}

// For each candidate, how many samples it names exactly.
Indices exact_counts(const TextTable& table, const Indices& candidates, const Names& samples) {
  const NameIndex index(samples);
  Indices last_seen_in(samples.size(), none);
  Indices counts;
  for (const Index c : candidates) {
    counts.push_back(std::ranges::count_if(table.columns[c], [&](const std::string& id) {
      const Index sample = index.find(id);
      return sample != none && std::exchange(last_seen_in[sample], c) != c;
    }));
  }
  return counts;
}

// Ages and the numbers of rows resemble names such as X45 by chance.
SampleMatch match_column(const TextTable& table, Index c, const Names& samples, bool is_named) {
  const Names& ids = table.columns[c];
  if (is_named || !holds_numbers(ids)) return match_samples(samples, ids);
  const bool are_no_ids =
      table.header[c].empty() ? numbers_the_rows(ids) : c > 0 && holds_fractions(ids);
  if (!are_no_ids) {
    SampleMatch match = match_samples(samples, ids);
    if (2 * match.matched > std::min(std::ssize(samples), std::ssize(ids))) return match;
  }
  return match_samples_exactly(samples, ids);
}

// The columns with the most exact matches, and those that could match more in looser forms.
std::vector<SheetIds> contenders(const TextTable& table, const Indices& candidates,
                                 const Names& samples) {
  const Indices exact = exact_counts(table, candidates, samples);
  const Index most_exact = std::ranges::max(exact);
  std::vector<SheetIds> tried;
  Index most = most_exact;
  const auto attempt = [&](Index k) {
    const Index c = candidates[k];
    tried.push_back({c, match_column(table, c, samples, candidates.size() == 1)});
    most = std::max(most, tried.back().match.matched);
  };
  const auto is_best = [&](Index k) { return most_exact > 0 && exact[k] == most_exact; };
  for (const Index k : first_of(where(std::ssize(exact), is_best), most_columns_tried)) attempt(k);
  if (most_exact == std::min(std::ssize(samples), std::ssize(table.columns[0])) && !tried.empty())
    return tried;
  Indices variety;
  for (const Index c : candidates) variety.push_back(count_distinct(table.columns[c]));
  Indices others = where(std::ssize(exact), [&](Index k) { return !is_best(k); });
  std::ranges::stable_sort(others, std::greater(), [&](Index k) { return variety[k]; });
  for (const Index k : first_of(others, most_columns_tried)) {
    if (variety[k] >= most) attempt(k);
  }
  return tried;
}

// A patient's ID and that of one of the patient's samples agree, though their first rows may
// differ.
bool agree(const TextTable& table, const SheetIds& a, const SheetIds& b) {
  const bool is_tie = a.match.matched == b.match.matched;
  return std::ranges::equal(a.match.rows, b.match.rows, [&](Index one, Index other) {
    if (one == none || other == none) return one == other || !is_tie;
    return table.columns[a.column][one] == table.columns[a.column][other] ||
           table.columns[b.column][one] == table.columns[b.column][other];
  });
}

}  // namespace

SheetIds SheetIds::find(const TextTable& table, const Indices& candidates, const Names& samples,
                        const std::string& file, const std::string& matrix_file) {
  std::vector<SheetIds> tried = contenders(table, candidates, samples);
  const auto merit = [](const SheetIds& ids) {
    return std::tuple(ids.match.matched, ids.match.exact, ids.match.ambiguous);
  };
  const auto variety = [&](const SheetIds& ids) {
    return count_distinct(table.columns[ids.column]);
  };
  SheetIds& best = *std::ranges::max_element(tried, [&](const SheetIds& a, const SheetIds& b) {
    return merit(a) == merit(b) ? variety(a) < variety(b) : merit(a) < merit(b);
  });
  if (best.match.matched == 0 && best.match.ambiguous > 0) {
    throw input_error(
        "no ID in '{}' matches a sample of '{}' one to one: {}. Give the sheet a row for each "
        "sample, under its name in the matrix.",
        file, matrix_file, best.match.ambiguity);
  }
  if (best.match.matched == 0) {
    throw input_error(
        "no ID in '{}' matches a sample of '{}'. The sheet has {}; the matrix has {}. Make the IDs "
        "the same in both.",
        file, matrix_file, list_names(table.columns[best.column], 3), list_names(samples, 3));
  }
  for (const SheetIds& other : tried) {
    const bool is_rival =
        other.match.exact > best.match.exact ||
        (other.match.exact == best.match.exact && other.match.matched == best.match.matched);
    if (!is_rival || agree(table, best, other)) continue;
    throw input_error(
        "the columns '{}' and '{}' of '{}' both match the samples, in different ways. Choose one "
        "with --id-column.",
        table.header[best.column], table.header[other.column], file);
  }
  return std::move(best);
}

Names likely_ids(const TextTable& table) {
  Names ids;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    const Names& column = table.columns[c];
    const bool is_titled = is_title_of_ids(table.header[c]);
    // Other numbers could be taken for Entrez IDs.
    if (c > 0 && holds_numbers(column) && (!is_titled || numbers_the_rows(column))) continue;
    if (is_titled || 2 * count_distinct(column) >= std::ssize(column))
      ids.insert(ids.end(), column.begin(), column.end());
  }
  return ids;
}

bool has_ids_across(const TextTable& table, const Names& samples) {
  constexpr Index rows_examined = 10;
  constexpr Index most_annotations_a_sample = 1000;
  const Index width = std::ssize(table.header) - 1;
  const Index height = std::ssize(table.columns[0]);
  if (height > most_annotations_a_sample * width) return false;
  const auto names_samples = [&](const Names& row, Index least) {
    const Index count = match_samples(samples, row).recognised();
    return count >= least && 2 * count > std::min(width, std::ssize(samples));
  };
  if (names_samples({table.header.begin() + 1, table.header.end()}, 2)) return true;
  for (Index r = 0; r < std::min(height, rows_examined); ++r) {
    Names row;
    for (Index c = 1; c <= width; ++c) row.push_back(table.columns[c][r]);
    // An ordinary row may name a sample, its pair and its parents.
    if (!holds_numbers(row) && names_samples(row, 5)) return true;
  }
  return false;
}

}  // namespace cosift
