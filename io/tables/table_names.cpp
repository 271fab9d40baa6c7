#include "io/tables/table_names.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_set>

#include "engine/base/error.h"
#include "io/names/name_parts.h"
#include "io/names/row_numbers.h"
#include "io/tables/name_kinds.h"
#include "io/text/shell_word.h"

namespace cosift {

namespace {

bool is_fraction(const std::string& cell) {
  return is_number(cell) && cell.find_first_of(".,") != std::string::npos;
}

bool are_distinct(const Names& names) {
  return repeated_names(names).empty();
}

bool are_mostly_distinct(const Names& names) {
  return 2 * distinct(names).size() > names.size();
}

// Of the cells that are numbers. Nothing if any holds text.
std::vector<double> numbers_in(const Names& cells) {
  std::vector<double> numbers;
  for (const std::string& cell : cells) {
    if (is_missing(cell)) continue;
    const auto number = parse_number(cell) ? parse_number(cell) : parse_decimal_comma(cell);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

double median_of(const std::vector<double>& values) {
  return values.empty() ? 0 : sorted(values)[values.size() / 2];
}

Names column_of(const std::vector<Names>& rows, Index c) {
  Names cells;
  for (const Names& row : rows) cells.push_back(row[c]);
  return cells;
}

Indices number_columns(const TableLayout& layout) {
  return where(std::ssize(layout.is_text), [&](Index c) { return !layout.is_text[c]; });
}

bool are_mostly_among(const Names& names, const Names& known) {
  const std::unordered_set<std::string_view> set(known.begin(), known.end());
  return 2 * std::ranges::count_if(names,
                                   [&](const std::string& name) { return set.contains(name); }) >
         std::ssize(names);
}

bool are_known(const Names& names, const ReadOptions& options) {
  return are_mostly_among(names, options.known_samples) ||
         are_mostly_among(names, options.known_features);
}

// Whether the numbers of the first row or column are IDs: whole, and either in order or unlike
// those of the rows or columns beside it.
bool look_like_ids(const Names& cells, const std::vector<Names>& beside) {
  constexpr std::size_t order_is_no_chance = 7;
  const std::vector<double> ids = numbers_in(cells);
  if (ids.empty() || std::ranges::any_of(cells, is_fraction) || std::ranges::min(ids) < 0)
    return false;
  if (std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end() &&
      (ids.size() >= order_is_no_chance || ids.back() - ids.front() == real(ids.size() - 1)))
    return true;
  double largest = 0;
  Index lead_of_fractions = 0;
  for (const Names& line : beside) {
    const std::vector<double> values = numbers_in(line);
    largest = std::max(largest, median_of(values));
    for (const double value : values)
      lead_of_fractions += value != std::floor(value) ? 1 : value != 0 ? -1 : 0;
  }
  return are_mostly_distinct(cells) && (lead_of_fractions > 0 || median_of(ids) > 10 * largest);
}

bool is_asked_for(const std::string& title, const ReadOptions& options) {
  return find_name(options.sample_columns, title).has_value();
}

// pandas and R write the rows' numbers before the real names, and so does GTEx.
bool has_names_second(const NumberTable::Text& first, const NumberTable::Text& second,
                      const ReadOptions& options) {
  if (!is_title_of_row_numbers(first.name) || is_asked_for(second.name, options) ||
      !numbers_in(second.values).empty())
    return false;
  if (first.name.empty() && counts_rows(first.values)) return are_mostly_distinct(second.values);
  return (side_of_title(second.name) < 0 || second.name == "Name") && are_distinct(second.values) &&
         may_be_row_numbers(first.values) && !are_known(first.values, options);
}

// Gene Symbol (HGNC approved) is a title, and gene_1 above gene_2 is not.
bool is_corner_title(const std::string& corner, const Names& names) {
  if (is_title_of_names(corner) || is_annotation_name(corner)) return true;
  return side_of_title(corner) != 0 && words_of(corner).size() > 1 &&
         (names.empty() || shape_of(corner) != shape_of(names[0]));
}

bool is_one_of(const std::string& corner, const Names& names) {
  return is_read_tally(corner) ||
         (has_digit(corner) && std::ranges::any_of(names, [&](const std::string& name) {
            return shape_of(name) == shape_of(corner);
          }));
}

// How far the numbers of a first row show themselves to be names.
enum class Evidence : std::uint8_t { none, some, enough };

Evidence evidence_of_ids(const Names& cells, const std::vector<Names>& below,
                         const ReadOptions& options) {
  constexpr std::size_t no_chance = 7;
  if (cells.size() < 2 || !are_distinct(cells) || !std::ranges::all_of(cells, is_digits))
    return Evidence::none;
  const std::vector<double> ids = numbers_in(cells);
  if (ids.empty()) return Evidence::none;
  const double span = std::ranges::max(ids) - std::ranges::min(ids) + 1;
  if (ids.size() >= no_chance && (std::ranges::is_sorted(ids) || span == real(ids.size())))
    return Evidence::enough;
  const bool is_dense = ids.size() >= no_chance && span < 2 * real(ids.size());
  return is_dense || options.samples_in || look_like_ids(cells, below) ? Evidence::some
                                                                       : Evidence::none;
}

}  // namespace

void require_header(const Lines& lines, const TableLayout& layout, const std::vector<Names>& rows,
                    const ReadOptions& options, Names& warnings) {
  const Names& header = layout.head.header;
  if (2 * std::ranges::count_if(header, is_fraction) > std::ssize(header)) {
    lines.refuse(
        "the first row holds numbers where the names belong. Add a header, and a first column of "
        "names.");
  }
  const std::string& corner = header[0];
  const Indices columns = number_columns(layout);
  const Names cells = pick(header, columns);
  const Names names = column_of(rows, 0);
  if (numbers_in(cells).empty() || is_corner_title(corner, names) ||
      find_name(options.annotations, corner))
    return;
  const bool is_of_model = std::ranges::count(options.known_features, corner) > 0;
  if (!is_of_model && are_distinct(cells) && are_known(cells, options)) return;
  std::vector<Names> below;
  for (const Names& row : rows) below.push_back(pick(row, first_of(columns, 50)));
  const Evidence evidence = is_of_model || is_one_of(corner, names)
                                ? Evidence::none
                                : evidence_of_ids(cells, below, options);
  if (evidence == Evidence::none) {
    lines.refuse(fmt::format(
        "the first row, '{:.40}', holds numbers like the rows below, so the table has no header. "
        "Add one. If those numbers are names, add ⟦annotation={}⟧.",
        corner, shell_word(corner)));
  }
  if (evidence == Evidence::enough) return;
  warnings.push_back(fmt::format(
      "took the numbers of the first row, '{}', for names: {}. Confirm that with ⟦annotation={}⟧; "
      "if they are values, add a header.",
      corner, list_names(cells, 3), shell_word(corner)));
}

void find_name_column(TableLayout& layout, const std::vector<Names>& rows,
                      const ReadOptions& options, const std::string& file, Names& warnings) {
  const Names& header = layout.head.header;
  const std::string& title = header[0];
  // A few faulty cells do not make it a column of names.
  Names cells = column_of(rows, 0);
  if (5 * std::ranges::count_if(cells, is_number) > 4 * std::ssize(cells))
    std::erase_if(cells, std::not_fn(is_number));
  const Indices others = number_columns(layout);
  if (numbers_in(cells).empty() || others.empty() || is_asked_for(title, options) ||
      is_annotation_name(title) || find_name(options.annotations, title))
    return;
  const bool is_said = find_name(options.measured, title) ||
                       (!is_title_of_names(title) && are_known({title}, options));
  if (!is_said) {
    std::vector<Names> beside;
    for (const Index c : first_of(others, 50)) beside.push_back(column_of(rows, c));
    if (is_title_of_names(title) || are_known(cells, options) || look_like_ids(cells, beside))
      return;
  }
  Indices candidates = where(std::ssize(header), [&](Index c) {
    return c > 0 && layout.is_text[c] && !is_asked_for(header[c], options) &&
           (is_title_of_names(header[c]) || !is_annotation_name(header[c])) &&
           are_mostly_distinct(column_of(rows, c));
  });
  const auto holds_names = [&](Index c) {
    return is_title_of_names(header[c]) || are_known(column_of(rows, c), options);
  };
  std::ranges::stable_partition(candidates, holds_names);
  // Notes and dates differ from row to row too, so they name the rows only where nothing else can.
  const bool holds_values = is_said || std::ranges::any_of(cells, is_fraction);
  if (!candidates.empty() && (holds_values || holds_names(candidates[0]))) {
    layout.name_column = candidates[0];
    layout.is_text[0] = false;
  } else if (is_said || (has_digit(title) && shape_of(title) == shape_of(header[others[0]]))) {
    throw input_error(
        "'{}' has numbers such as {} in its first column, '{}', where the names belong. Add a "
        "first column of names; if those are the names, add ⟦annotation={}⟧.",
        file, cells[0], title, shell_word(title));
  } else if (!candidates.empty()) {
    warnings.push_back(fmt::format(
        "took the numbers of the first column, '{0}', for names. Confirm that with "
        "⟦annotation={1}⟧; if they are values and '{2}' has the names, add ⟦measured={1}⟧.",
        title, shell_word(title), header[candidates[0]]));
  }
}

NameChoice choose_names(const std::vector<NumberTable::Text>& texts, const TableLayout& layout,
                        const ReadOptions& options) {
  const NumberTable::Text& first = texts[0];
  if (first.values.empty()) return {};
  if (layout.name_column > 0)
    return {0, false, layout.is_text[0] ? "" : "the first column holds values"};
  if (texts.size() > 1 && layout.is_text[1] && has_names_second(first, texts[1], options))
    return {1, !first.name.empty(), "the first column numbers the rows"};
  const auto find_other = [&](auto suits) -> std::optional<Index> {
    const Indices found = where(std::ssize(texts), [&](Index k) {
      return k > 0 && suits(texts[k]) && are_distinct(texts[k].values);
    });
    return found.empty() ? std::nullopt : std::optional(found[0]);
  };
  const bool is_wanted = is_asked_for(first.name, options);
  if (!are_mostly_among(first.values, options.known_samples)) {
    const auto listed = find_other([&](const NumberTable::Text& text) {
      return numbers_in(text.values).empty() &&
             are_mostly_among(text.values, options.known_samples);
    });
    if (listed) return {listed, true, "it has the sample sheet's IDs"};
  }
  const bool is_annotation =
      is_wanted || (is_annotation_name(first.name) && !is_title_of_names(first.name));
  const bool could_name = are_distinct(first.values) && !is_fraction(first.values[0]);
  if (!is_annotation || (could_name && numbers_in(first.values).empty())) return {0, is_wanted};
  const auto titled =
      find_other([](const NumberTable::Text& text) { return is_title_of_names(text.name); });
  if (!titled && (could_name || !is_wanted)) return {0, is_wanted};
  return {titled, true, "the first column is an annotation"};
}

}  // namespace cosift
