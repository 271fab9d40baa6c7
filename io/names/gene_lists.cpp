#include "io/names/gene_lists.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/names/gene_names.h"
#include "io/names/name_parts.h"
#include "io/names/row_numbers.h"
#include "io/text/records.h"
#include "io/text/spelling.h"
#include "io/text/word_lists.h"

namespace cosift {
namespace {

using Known = std::unordered_set<std::string_view>;
using Rows = std::vector<Names>;

// Titles are compared in lower case, with only their letters and digits.
std::optional<Index> first_titled(const Names& header, const WordList& titles) {
  const Indices titled =
      where(std::ssize(header), [&](Index c) { return titles.has(alphanumeric_key(header[c])); });
  return titled.empty() ? std::nullopt : std::optional(titled[0]);
}

// The first that is on most lines, or else on any.
char delimiter_of(Names lines) {
  std::erase_if(
      lines, [](const std::string& line) { return line.starts_with('#') || trim(line).empty(); });
  // Names may hold spaces, so only R's quotes show that spaces part the columns.
  const std::array<std::pair<std::string_view, char>, 4> marks{
      {{"\t", '\t'}, {";", ';'}, {"\" \"", ' '}, {",", ','}}};
  for (const Index least : {std::ssize(lines) / 2, Index{0}}) {
    for (const auto& mark : marks) {
      const auto has_it = [&](const std::string& line) {
        return line.find(mark.first) != std::string::npos;
      };
      if (std::ranges::count_if(lines, has_it) > least) return mark.second;
    }
  }
  return ',';
}

// What follows the comma in yeast's ARG5,6, also with a second name after it.
bool continues_name(const std::string& text) {
  return is_digits(text.substr(0, text.find_first_of(" |")));
}

void rejoin_names(Rows& rows, const Known& known) {
  const auto parted = std::ranges::count_if(rows, [](const Names& row) { return row.size() > 1; });
  const bool is_table = 2 * parted > std::ssize(rows);
  for (Names& row : rows) {
    const std::string whole = fmt::format("{}", fmt::join(row, ","));
    if (known.contains(whole) ||
        (!is_table && std::all_of(row.begin() + 1, row.end(), continues_name)))
      row = {whole};
  }
}

// cosift's own tables add one to some names. A list that was typed has the names as they are.
std::string without_apostrophe(const std::string& text, const Known& known) {
  if (!text.starts_with('\'')) return text;
  const std::string rest = text.substr(1);
  return needs_apostrophe(rest) && (known.contains(rest) || !known.contains(text)) ? rest : text;
}

Rows read_rows(const std::string& file, const Known& known) {
  Lines lines(file);
  const char delimiter = delimiter_of(lines.peek(50));
  Records records(lines, delimiter);
  Rows rows;
  for (Fields fields; records.next(fields);) {
    if ((fields[0].starts_with('#') && !known.contains(fields[0])) ||
        (rows.empty() && fields[0].starts_with("sep=")))
      continue;
    Names& row = rows.emplace_back();
    for (const std::string_view field : fields)
      row.push_back(without_apostrophe(lines.text(field), known));
    while (row.size() > 1 && row.back().empty()) row.pop_back();
  }
  if (delimiter == ',') rejoin_names(rows, known);
  return rows;
}

bool has_titles(const Names& row, const Known& known) {
  return !known.contains(row[0]) && (first_titled(row, word_lists::gene_titles) ||
                                     first_titled(row, word_lists::weak_gene_titles) ||
                                     first_titled(row, word_lists::p_value_titles) ||
                                     first_titled(row, word_lists::effect_titles));
}

// Text above numbers, or an empty corner.
bool stands_out(const Names& row, const Names& next, const Known& known) {
  if (row.size() < 2 || known.contains(row[0])) return false;
  return row[0].empty() ||
         !where(std::min(std::ssize(row), std::ssize(next)), [&](Index c) {
            return c > 0 && !is_number(row[c]) && !is_missing(row[c]) && is_number(next[c]);
          }).empty();
}

struct GeneTable {
  Names header;  // Empty if there is none.
  Rows rows;

  static GeneTable of(Rows rows, const Known& known) {
    const auto is_caption = [&](const Names& row) {
      return row.size() == 1 && row[0].find(' ') != std::string::npos && !known.contains(row[0]) &&
             !has_titles(row, known);
    };
    const auto top = std::ranges::find_if_not(rows, is_caption);
    const bool has_next = top != rows.end() && top + 1 != rows.end();
    if (top == rows.end() ||
        !(has_titles(*top, known) || (has_next && stands_out(*top, top[1], known)))) {
      if (rows.size() != 1) return {{}, std::move(rows)};
      // All on one line.
      GeneTable table;
      for (const std::string& name : rows[0]) {
        if (!is_number(name) || is_number(rows[0][0])) table.rows.push_back({name});
      }
      return table;
    }
    GeneTable table{*top, Rows(top + 1, rows.end())};
    // R writes no title above its row names.
    if (has_next && table.width() == std::ssize(table.header) + 1 &&
        2 * std::ranges::count(table.rows, table.header.size() + 1, &Names::size) >
            std::ssize(table.rows))
      table.header.insert(table.header.begin(), "");
    return table;
  }

  Index width() const {
    std::size_t most = header.size();
    for (const Names& row : rows) most = std::max(most, row.size());
    return static_cast<Index>(most);
  }

  Names column(Index c) const {
    Names values;
    for (const Names& row : rows) values.push_back(c < std::ssize(row) ? row[c] : "");
    return values;
  }

  std::string title(Index c) const {
    return c < std::ssize(header) && !header[c].empty() ? fmt::format("column '{}'", header[c])
                                                        : fmt::format("column {}", c + 1);
  }

  bool is_numeric(Index c) const {
    return std::ranges::all_of(column(c),
                               [](const auto& v) { return is_missing(v) || is_number(v); });
  }

  bool begins_with_row_numbers() const { return width() > 1 && counts_rows(column(0)); }

  Index usual_column() const {
    if (const auto titled = first_titled(header, word_lists::gene_titles)) return *titled;
    const Index first = begins_with_row_numbers() ? 1 : 0;
    // Row names are genes, unless they are the numbers that R keeps in a filtered table.
    return is_numeric(first) ? first_titled(header, word_lists::weak_gene_titles).value_or(first)
                             : first;
  }
};

// The usual column, unless another has far more of the known names.
Index choose_column(ListedGenes& list, const GeneTable& table, const Names& known,
                    const std::string& file) {
  constexpr Index most_examined = 40;
  const Index usual = table.usual_column();
  if (table.width() == 1) return usual;
  Indices matches(std::max(std::min(table.width(), most_examined), usual + 1));
  for (Index c = 0; c < std::ssize(matches); ++c) {
    const Names title = c < std::ssize(table.header) ? Names{table.header[c]} : Names();
    // Counts and ranks would match numeric IDs by chance.
    if (c == usual || !table.is_numeric(c) || (c == 0 && !table.begins_with_row_numbers()) ||
        first_titled(title, word_lists::gene_titles) ||
        first_titled(title, word_lists::weak_gene_titles))
      matches[c] = GeneMatch(table.column(c), known).count();
  }
  const Index best = std::ranges::max_element(matches) - matches.begin();
  const Index chosen = matches[best] > 2 * matches[usual] ? best : usual;
  list.notes.push_back(fmt::format("The genes of '{}' are in its {}.", file, table.title(chosen)));
  const Names names = table.column(chosen);
  for (Index c = 0; c < std::ssize(matches); ++c) {
    if (2 * matches[c] <= matches[chosen] || table.is_numeric(c) ||
        2 * GeneMatch(table.column(c), names).count() > matches[c])
      continue;
    list.warnings.push_back(fmt::format(
        "{} of '{}' has other gene names, which were not used. To use them, list one name a line.",
        table.title(c), file));
  }
  return chosen;
}

void warn_if_unfiltered(ListedGenes& list, const GeneTable& table, const std::string& file) {
  constexpr double lenient_p = 0.1;
  for (const std::string& title : word_lists::p_value_titles) {
    const auto column = first_titled(table.header, WordList(title));
    if (!column) continue;
    const auto failing = std::ranges::count_if(table.column(*column), [](const std::string& text) {
      return parse_number(text).value_or(parse_decimal_comma(text).value_or(1)) > lenient_p;
    });
    if (5 * failing <= std::ssize(table.rows)) return;
    list.warnings.push_back(fmt::format(
        "'{}' looks like a whole table of tests: {} of its {} have a {} above {}, or none, and all "
        "were used. Filter it to the significant genes.",
        file, failing, counted(std::ssize(table.rows), "row"), table.header[*column], lenient_p));
    return;
  }
}

}  // namespace

ListedGenes read_gene_list(const std::string& file, const Names& known, ListUse use) {
  const Known exact(known.begin(), known.end());
  const GeneTable table = GeneTable::of(read_rows(file, exact), exact);
  ListedGenes list;
  if (!table.rows.empty()) list.names = table.column(choose_column(list, table, known, file));
  const auto gaps = std::erase_if(list.names, [&](const std::string& name) {
    return name.empty() || (word_lists::missing_genes.has(name) && !exact.contains(name));
  });
  if (list.names.empty()) throw input_error("'{}' lists no gene. Give one name a line.", file);
  if (gaps > 0) {
    list.notes.push_back(fmt::format("Skipped {} of '{}' with no name, or NA.",
                                     counted(static_cast<Index>(gaps), "row"), file));
  }
  list.is_result = first_titled(table.header, word_lists::p_value_titles) ||
                   first_titled(table.header, word_lists::effect_titles);
  if (use == ListUse::chosen) warn_if_unfiltered(list, table, file);
  return list;
}

GeneNumbers read_gene_numbers(const std::string& file, const Names& known) {
  const Known exact(known.begin(), known.end());
  const Rows rows = read_rows(file, exact);
  // A single line is no list of names here.
  const GeneTable table = rows.size() == 1 ? GeneTable{{}, rows} : GeneTable::of(rows, exact);
  GeneNumbers list;
  const Index genes = table.rows.empty() ? 0 : choose_column(list, table, known, file);
  Indices others = where(table.rows.empty() ? 0 : table.width(), [&](Index c) {
    return c != genes && (c > 0 || !table.begins_with_row_numbers()) &&
           !std::ranges::all_of(table.column(c), &std::string::empty);
  });
  if (others.size() > 1) std::erase_if(others, [&](Index c) { return !table.is_numeric(c); });
  if (others.size() != 1)
    throw input_error(
        "'{}' must have a column of genes and one of numbers, and no other numbers. Give a gene "
        "and its number on each line.",
        file);
  list.names = table.column(genes);
  list.numbers = table.column(others[0]);
  return list;
}

}  // namespace cosift
