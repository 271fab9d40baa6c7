#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "io/gene_sets/gene_sets.h"
#include "io/names/gene_names.h"
#include "io/text/records.h"

namespace cosift {
namespace {

// Each set's fields: its ID, usually a description, and its genes.
using Rows = std::vector<Names>;

Rows read_rows(const std::string& file, bool has_sets_in_columns) {
  Rows rows;
  Lines lines(file);
  std::size_t number = 0;
  while (const auto line = lines.next()) {
    // A spreadsheet may have ended the line with its own separators.
    Names fields = split_fields(line->substr(0, line->find_last_not_of(",;") + 1), '\t');
    if (std::ranges::count(fields, "") == std::ssize(fields) || fields[0].starts_with('#'))
      continue;
    for (std::string& field : fields) field = lines.text(field);
    if (has_sets_in_columns) {
      if (number++ == 0) rows.resize(fields.size());
      while (fields.back().empty()) fields.pop_back();
      if (fields.size() > rows.size())
        lines.refuse("a gene is in a column that has no set's name.");
      if (number <= 2) fields.resize(rows.size());
      for (std::size_t c = 0; c < fields.size(); ++c) rows[c].push_back(std::move(fields[c]));
    } else if (fields.size() < 2) {
      lines.refuse(
          "a GMT line needs a name, a description and genes, with tabs between. Save it "
          "tab-separated.");
    } else {
      rows.push_back(std::move(fields));
    }
  }
  std::erase_if(rows,
                [](const Names& row) { return std::ranges::count(row, "") == std::ssize(row); });
  for (Names& row : rows) {
    row.resize(std::max<std::size_t>(row.size(), 2));
    row.erase(std::remove(row.begin() + 2, row.end(), ""), row.end());
  }
  return rows;
}

// The part after a member's last comma, if that is a number.
std::string_view weight_of(std::string_view member) {
  const auto cut = member.rfind(',');
  if (cut == std::string_view::npos || cut == 0) return {};
  return parse_number(trim(member.substr(cut + 1))) ? member.substr(cut) : std::string_view();
}

// Enrichr writes TP53,1.0. Yeast's ARG5,6 has no weight, so whole numbers count only if every
// member of the file has one.
void strip_weights(Rows& rows, GeneSets& sets, const std::string& file) {
  const auto is_weighted = [](const std::string& member) { return !weight_of(member).empty(); };
  const bool all_have = std::ranges::all_of(
      rows, [&](const Names& row) { return std::all_of(row.begin() + 2, row.end(), is_weighted); });
  std::string example;
  for (Names& row : rows) {
    for (std::string& member : std::span(row).subspan(1)) {
      const std::string_view weight = weight_of(member);
      const bool may_be_prose = &member == &row[1] && member.find(' ') != std::string::npos;
      if (weight.empty() || may_be_prose || (!all_have && weight.find('.') == std::string::npos))
        continue;
      if (example.empty()) example = member;
      member = std::string(trim(std::string_view(member).substr(0, member.size() - weight.size())));
    }
  }
  if (!example.empty())
    sets.notes.push_back(fmt::format("Ignored the weights in '{}', as in '{}'.", file, example));
}

// A set of a regulator's targets may be described by that gene, and any set by its size.
bool may_begin_with_gene(const Names& row) {
  const std::string& field = row[1];
  return !is_missing(field) && !field.starts_with("http") &&
         row[0].find(field) == std::string::npos && field != std::to_string(row.size() - 2) &&
         std::find(row.begin() + 2, row.end(), field) == row.end();
}

// Goes by whether the second fields are genes that other sets, or the user, have.
bool lacks_descriptions(const Rows& rows, const Names& known, GeneSets& sets,
                        const std::string& file) {
  Names seconds;
  std::unordered_set<std::string_view> members;
  for (const Names& row : rows) {
    if (may_begin_with_gene(row)) seconds.push_back(row[1]);
    members.insert(row.begin() + 2, row.end());
  }
  const GeneMatch match(seconds, known);
  std::erase_if(seconds,
                [&](const auto& name) { return !members.contains(name) && !match.has(name); });
  if (seconds.empty() || members.empty()) return false;
  if (2 * seconds.size() > rows.size()) {
    sets.notes.push_back(
        fmt::format("'{}' has no descriptions: its genes begin in the second field, as with {}.",
                    file, seconds[0]));
    return true;
  }
  sets.warnings.push_back(fmt::format(
      "the second field of {} in '{}' is a gene's name ({}), and was taken as the description. If "
      "it is a member, put a description before it.",
      counted(std::ssize(seconds), "set"), file, list_names(seconds, 3)));
  return false;
}

}  // namespace

GeneSets read_gmt(const std::string& file, const Names& known) {
  const std::string name = lower_case(file);
  Rows rows = read_rows(file, name.ends_with(".gmx") || name.ends_with(".gmx.gz"));
  GeneSets sets;
  strip_weights(rows, sets, file);
  const bool is_bare = lacks_descriptions(rows, known, sets, file);
  for (const Names& row : rows) {
    sets.terms.ids.push_back(row[0]);
    // MSigDB has a link where the description belongs.
    const bool is_described = !is_missing(row[1]) && !row[1].starts_with("http");
    sets.terms.names.push_back(is_described && !is_bare ? row[1] : row[0]);
    Indices members;
    for (const std::string& gene : std::span(row).subspan(is_bare && is_described ? 1 : 2))
      members.push_back(sets.add_gene(gene));
    sets.members.push_back(distinct(members));
  }
  sets.terms.parents.resize(sets.members.size());
  if (sets.genes.empty()) {
    throw input_error(
        "'{}' has no set with a gene. Check that it is a GMT file: a line for each set, with its "
        "name, a description and its genes.",
        file);
  }
  if (const Names repeated = repeated_names(sets.terms.ids); !repeated.empty()) {
    sets.warnings.push_back(
        fmt::format("'{}' repeats {} ({}), and each line was tested as a set of its own. Put a set "
                    "on one line.",
                    file, counted(std::ssize(repeated), "set name"), list_names(repeated, 3)));
  }
  return sets;
}

}  // namespace cosift
