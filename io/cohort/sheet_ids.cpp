#include "io/cohort/sheet_ids.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/names/name_parts.h"
#include "io/names/row_numbers.h"
#include "io/tables/name_kinds.h"
#include "io/text/digit_groups.h"
#include "io/text/shell_word.h"

namespace cosift {

namespace {

constexpr Index none = SampleMatch::none;
// Each costs a pass over all samples, and a sheet may have thousands.
constexpr Index most_columns_tried = 24;

Index count_distinct(const Names& column) {
  return std::ssize(NameIndex(column).distinct_places());
}

bool holds_numbers(const Names& column) {
  return std::ranges::all_of(column, [](const std::string& value) {
    return is_number(value) || is_missing(value) || proven_group_mark(value);
  });
}

bool holds_fractions(const Names& column) {
  return holds_numbers(column) && std::ranges::any_of(column, [](const std::string& value) {
           return std::fmod(parse_number(value).value_or(parse_decimal_comma(value).value_or(0)),
                            1) != 0;
         });
}

bool numbers_the_rows(const TextTable& table, Index c) {
  const std::string& title = table.header[c];
  return counts_rows(table.columns[c]) ||
         (is_title_of_row_numbers(title) && !is_title_of_ids(title) &&
          may_be_row_numbers(table.columns[c]));
}

// Unlike ID, which also heads row numbers.
bool is_title_of_samples(const std::string& title) {
  return is_title_of_own_ids(title) && !is_title_of_row_numbers(title);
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
      table.header[c].empty() ? counts_rows(ids) : c > 0 && holds_fractions(ids);
  if (!are_no_ids) {
    SampleMatch match = match_samples(samples, ids);
    if (2 * match.matched > std::min(std::ssize(samples), std::ssize(ids))) return match;
  }
  return match_samples_exactly(samples, ids);
}

// The columns with the most exact matches, and those that could rival them.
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
  Indices variety;
  for (const Index c : candidates) variety.push_back(count_distinct(table.columns[c]));
  Indices others = where(std::ssize(exact), [&](Index k) { return !is_best(k); });
  std::ranges::stable_sort(others, std::greater(), [&](Index k) {
    return std::tuple(2 * exact[k] > most_exact, is_title_of_ids(table.header[candidates[k]]),
                      variety[k]);
  });
  std::erase_if(others, [&](Index k) { return 2 * variety[k] <= most; });
  for (Index k = 0; k < std::min(std::ssize(others), most_columns_tried); ++k) attempt(others[k]);
  if (tried.empty()) attempt(0);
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

// Chooses among the columns that were tried.
class IdColumnChoice {
 public:
  IdColumnChoice(const TextTable& table, std::vector<SheetIds> tried, const Names& samples,
                 const std::string& file)
      : table_(table), tried_(std::move(tried)), samples_(samples), file_(file) {
    const auto merit = [&](const SheetIds& ids) {
      return std::tuple(ids.match.matched, ids.match.exact, ids.match.ambiguous, !is_counter(ids),
                        count_distinct(table_.columns[ids.column]));
    };
    std::vector<decltype(merit(tried_[0]))> merits;
    for (const SheetIds& ids : tried_) merits.push_back(merit(ids));
    Indices order = sequence(std::ssize(tried_));
    std::ranges::stable_sort(order, std::greater(), [&](Index k) { return merits[k]; });
    tried_ = pick(tried_, order);
  }

  const SheetIds& leader() const { return tried_[0]; }

  // Row numbers resemble names such as X7 and 007 whether or not they are the IDs.
  void bar_loose_counters() {
    const SheetIds first = leader();
    std::vector<SheetIds> kept;
    for (const SheetIds& ids : tried_) {
      if (!is_loose(ids) || !is_counter(ids) || !other_ids(ids)) kept.push_back(ids);
    }
    if (kept.empty() || 2 * kept[0].match.matched <= first.match.matched) {
      const Index other = other_ids(first).value_or(0);
      throw input_error(
          "the column '{}' of '{}' numbers its rows, and only resembles the samples' names ({}). "
          "The column '{}' could hold the IDs, but has {}. Make the IDs the same in both files, or "
          "add ⟦id-column={}⟧ if those numbers are the IDs.",
          title(first), file_, list_names(samples_, 3), table_.header[other],
          list_names(table_.columns[other], 3), shell_word(title(first)));
    }
    tried_ = std::move(kept);
  }

  SheetIds winner() const {
    std::vector<const SheetIds*> rivals{&leader()};
    for (const SheetIds& other : tried_) {
      if (is_rival(other) && !agree(table_, leader(), other)) rivals.push_back(&other);
    }
    std::ranges::stable_sort(rivals, std::greater(),
                             [&](const SheetIds* ids) { return claim(*ids); });
    SheetIds chosen = *rivals[0];
    const auto opponent = std::find_if(rivals.begin() + 1, rivals.end(), [&](const SheetIds* ids) {
      return !agree(table_, chosen, *ids);
    });
    if (opponent != rivals.end()) {
      const std::string both =
          fmt::format("columns '{}' and '{}' of '{}' both match the samples, in different ways.",
                      title(chosen), title(**opponent), file_);
      const SampleMatch& other = (*opponent)->match;
      const bool is_tie =
          chosen.match.matched == other.matched && chosen.match.exact == other.exact;
      if (claim(chosen) == claim(**opponent) || (is_tie && !is_title_of_samples(title(chosen))))
        throw input_error("the {} Choose one with ⟦id-column⟧.", both);
      const std::string verdict = fmt::format(
          "{} Took '{}', going by the titles; ⟦id-column⟧ overrides that.", both, title(chosen));
      if (rivals[0] == &leader()) {
        chosen.match.notes.push_back("The " + verdict);
      } else {
        chosen.match.warnings.push_back("the " + verdict);
      }
    }
    if (is_counter(chosen) && (is_loose(chosen) || is_unconfirmed(chosen))) {
      chosen.match.warnings.push_back(fmt::format(
          "took the column '{}' of '{}' for the IDs, though it may only number the rows. Name the "
          "column of IDs with ⟦id-column⟧.",
          title(chosen), file_));
    }
    return chosen;
  }

 private:
  const std::string& title(const SheetIds& ids) const { return table_.header[ids.column]; }
  bool is_counter(const SheetIds& ids) const { return numbers_the_rows(table_, ids.column); }
  static bool is_loose(const SheetIds& ids) { return ids.match.exact < ids.match.matched; }

  bool is_varied(Index c) const {
    const Names& column = table_.columns[c];
    return 10 * count_distinct(column) >= 9 * std::min(std::ssize(column), std::ssize(samples_));
  }

  // Another column that could hold the IDs, if `counter` does not.
  std::optional<Index> other_ids(const SheetIds& counter) const {
    const auto matches_many = [&](Index c) {
      return std::ranges::any_of(tried_, [&](const SheetIds& ids) {
        return ids.column == c && 2 * ids.match.matched > counter.match.matched;
      });
    };
    Indices found = where(std::ssize(table_.header), [&](Index c) {
      if (c == counter.column || !is_varied(c) || numbers_the_rows(table_, c)) return false;
      if (is_title_of_ids(table_.header[c])) return true;
      return !is_title_of_samples(title(counter)) &&
             (!holds_numbers(table_.columns[c]) ||
              (matches_many(c) && !is_annotation_name(table_.header[c])));
    });
    std::ranges::stable_partition(found,
                                  [&](Index c) { return is_title_of_ids(table_.header[c]); });
    return found.empty() ? std::nullopt : std::optional(found[0]);
  }

  bool is_unconfirmed(const SheetIds& counter) const {
    return !is_title_of_samples(title(counter)) && other_ids(counter).has_value();
  }

  bool is_rival(const SheetIds& other) const {
    const SampleMatch& best = leader().match;
    if (other.match.matched < best.matched) {
      // Row numbers and ages hit some numeric names by chance.
      const bool is_chance =
          holds_numbers(table_.columns[other.column]) &&
          (is_counter(other) ? !is_title_of_samples(title(other))
                             : !is_title_of_ids(title(other)) &&
                                   (!is_varied(other.column) || is_annotation_name(title(other))));
      if (is_chance) return false;
    }
    return 2 * other.match.matched > best.matched || other.match.exact > best.exact;
  }

  // How strongly its title says that a column holds each row's own ID.
  int claim(const SheetIds& ids) const {
    if (is_title_of_partners(title(ids))) return -1;
    const bool is_own =
        is_counter(ids) ? is_title_of_samples(title(ids)) : is_title_of_own_ids(title(ids));
    return is_own ? 1 : 0;
  }

  const TextTable& table_;
  std::vector<SheetIds> tried_;  // The best match first.
  const Names& samples_;
  const std::string& file_;
};

}  // namespace

SheetIds SheetIds::find(const TextTable& table, const Indices& candidates, const Names& samples,
                        const std::string& file, const std::string& matrix_file) {
  IdColumnChoice choice(table, contenders(table, candidates, samples), samples, file);
  const SheetIds& best = choice.leader();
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
  if (candidates.size() == 1) return best;
  choice.bar_loose_counters();
  return choice.winner();
}

Names likely_ids(const TextTable& table) {
  Names ids;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    const Names& column = table.columns[c];
    const bool is_titled = is_title_of_ids(table.header[c]);
    // Other numbers could be taken for Entrez IDs.
    if (c > 0 && holds_numbers(column) && (!is_titled || counts_rows(column))) continue;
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
