#include "io/names/gene_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "io/names/name_parts.h"
#include "io/text/word_lists.h"

namespace cosift {
namespace {

using Difference = GeneMatch::Difference;

constexpr std::string_view digits = "0123456789";
constexpr auto npos = std::string_view::npos;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// An Ensembl or RefSeq ID without its version. Other names keep their dots: AC000061.1 and
// AC000061.2 are two genes.
std::optional<std::string> accession_of(std::string_view name) {
  constexpr std::size_t least_digits = 6;
  constexpr std::string_view y_copy = "_PAR_Y";
  const bool is_y_copy = name.ends_with(y_copy);
  if (is_y_copy) name.remove_suffix(y_copy.size());
  const std::string_view stem = name.substr(0, name.find('.'));
  const std::string_view prefix = stem.substr(0, stem.find_first_of(digits));
  const std::string_view number = stem.substr(prefix.size());
  const bool is_ensembl = prefix.starts_with("ENS") && std::ranges::all_of(prefix, is_letter);
  if ((!is_ensembl && !word_lists::refseq_prefixes.has(prefix)) || !is_digits(number) ||
      number.size() < least_digits)
    return std::nullopt;
  // GENCODE's GRCh37 releases have versions such as .5_2.
  if (name != stem && name.find_first_not_of("0123456789_", stem.size() + 1) != npos)
    return std::nullopt;
  return std::string(stem).append(is_y_copy ? y_copy : "");
}

std::optional<std::string> id_of(std::string_view text) {
  return is_digits(text) ? std::optional(std::string(text)) : accession_of(text);
}

// What R's make.names gives.
std::string in_r_syntax(std::string_view name) {
  const bool starts_well =
      is_letter(name[0]) || (name[0] == '.' && (name.size() == 1 || !is_digit(name[1])));
  std::string valid = starts_well ? "" : "X";
  for (const char c : name) {
    const bool is_ascii = static_cast<unsigned char>(c) < 0x80;
    valid += !is_ascii || is_letter(c) || is_digit(c) || c == '_' ? c : '.';
  }
  return valid;
}

struct Spelling {
  std::string symbol;   // For a name that is only an ID, that ID.
  std::string id = {};  // An accession or an Entrez number.

  bool is_double() const { return !id.empty() && id != symbol; }

  // TP53 (7157), R's TP53..7157., TP53|7157, and a symbol before or after an accession.
  static Spelling of(std::string_view name) {
    if (const auto id = id_of(name)) return {*id, *id};
    for (const auto& [open, close] : {std::pair<std::string_view, char>("(", ')'), {"..", '.'}}) {
      const auto cut = name.rfind(open, name.size() - 2);
      if (!name.ends_with(close) || cut == npos || cut + open.size() >= name.size()) continue;
      const std::string_view inner = name.substr(0, name.size() - 1).substr(cut + open.size());
      if (const auto both = pair_of(name.substr(0, cut), inner, /*numbers_too=*/true)) return *both;
    }
    for (const char mark : {'|', '_', ':', ' '}) {
      for (const auto cut : {name.find(mark), name.rfind(mark)}) {
        if (cut == npos) continue;
        if (const auto both = pair_of(name.substr(0, cut), name.substr(cut + 1), mark == '|'))
          return *both;
      }
    }
    return {std::string(name)};
  }

  static std::optional<Spelling> pair_of(std::string_view first, std::string_view second,
                                         bool numbers_too) {
    first = trim(first);
    second = trim(second);
    if (first.empty() || second.empty()) return std::nullopt;
    if (const auto id = accession_of(first)) {
      // ENSG00000141510_at is a probe set, and ENSG00000141510_2 a repeat.
      if (second == "at" || is_digits(second)) return std::nullopt;
      return Spelling{std::string(second), *id};
    }
    const auto id = numbers_too ? id_of(second) : accession_of(second);
    return id ? std::optional(Spelling{std::string(first), *id}) : std::nullopt;
  }

  // Empty if the name has no such form.
  std::string key(Difference difference) const {
    if (difference == Difference::version) return id;
    if (difference == Difference::second_name) return symbol;
    return difference == Difference::r_syntax ? in_r_syntax(symbol)
                                              : lower_case(in_r_syntax(symbol));
  }
};

// Of two names with one key. A-1 and A/1 are not alike, though R would write both as A.1.
bool are_alike(const Spelling& a, const Spelling& b) {
  if (!a.id.empty() && !b.id.empty() && is_digits(a.id) == is_digits(b.id)) return a.id == b.id;
  return lower_case(a.symbol) == lower_case(b.symbol) || a.symbol == in_r_syntax(a.symbol) ||
         b.symbol == in_r_syntax(b.symbol);
}

std::vector<Spelling> spellings_of(const Names& names) {
  std::vector<Spelling> spellings;
  for (const std::string& name : names) spellings.push_back(Spelling::of(name));
  return spellings;
}

std::unordered_map<std::string, Indices> by_key(const std::vector<Spelling>& spellings,
                                                Difference difference) {
  std::unordered_map<std::string, Indices> groups;
  for (Index k = 0; k < std::ssize(spellings); ++k)
    groups[spellings[k].key(difference)].push_back(k);
  groups.erase("");
  return groups;
}

Names different_names(const Names& names) {
  Names different = distinct(names);
  std::erase(different, "");
  return different;
}

}  // namespace

GeneMatch::GeneMatch(const Names& wanted, const Names& offered, Expect expect) {
  const std::unordered_set<std::string_view> exact(offered.begin(), offered.end());
  bool lacks_some = false;
  for (const std::string& name : wanted) {
    if (name.empty()) continue;
    if (exact.contains(name)) {
      found_.emplace(name, Found{name, Difference::none});
    } else {
      lacks_some = true;
    }
  }
  if (lacks_some) match_loosely(different_names(wanted), different_names(offered));
  if (expect == Expect::some) drop_stray_cases();
}

// Where letter case nearly always agrees, the few exceptions are other genes: human PTPA is not a
// bacterium's ptpA.
void GeneMatch::drop_stray_cases() {
  constexpr Index one_in = 20;
  const auto is_by_case = [](const auto& entry) {
    return entry.second.difference == Difference::letter_case;
  };
  if (one_in * std::ranges::count_if(found_, is_by_case) >= count()) return;
  for (const auto& entry : found_) {
    if (is_by_case(entry)) doubts_[entry.first] = entry.first + " against " + entry.second.name;
  }
  std::erase_if(found_, is_by_case);
}

void GeneMatch::match_loosely(const Names& wanted, const Names& offered) {
  const std::vector<Spelling> ours = spellings_of(wanted);
  const std::vector<Spelling> theirs = spellings_of(offered);
  std::unordered_set<std::string> taken;
  for (const auto& [name, found] : found_) taken.insert(found.name);
  for (const Difference difference : {Difference::version, Difference::second_name,
                                      Difference::r_syntax, Difference::letter_case}) {
    const auto candidates = by_key(theirs, difference);
    for (const auto& [key, own] : by_key(ours, difference)) {
      const auto others = candidates.find(key);
      if (others == candidates.end()) continue;
      const Index other = others->second[0];
      const bool is_unique = own.size() == 1 && others->second.size() == 1;
      for (const Index k : own) {
        if (has(wanted[k]) || doubts_.contains(wanted[k])) continue;
        if (!is_unique) {
          doubts_[wanted[k]] =
              fmt::format("{} against {}", list_names(pick(wanted, first_of(own, 4))),
                          list_names(pick(offered, first_of(others->second, 4))));
        } else if (are_alike(ours[k], theirs[other]) && taken.insert(offered[other]).second) {
          const bool is_double = ours[k].is_double() || theirs[other].is_double();
          found_.emplace(wanted[k],
                         Found{offered[other], difference == Difference::version && is_double
                                                   ? Difference::second_name
                                                   : difference});
        }
      }
    }
  }
}

const std::string& GeneMatch::of(const std::string& wanted) const {
  static const std::string nothing;
  const auto entry = found_.find(wanted);
  return entry == found_.end() ? nothing : entry->second.name;
}

void GeneMatch::report(const Names& used, std::string_view sides, Names& notes,
                       Names& warnings) const {
  constexpr std::array<std::string_view, 5> reasons{
      "", "without their versions", "by one part of a double name", "as R rewrites names",
      "in another letter case"};
  std::map<Difference, Names> loose;
  for (const std::string& name : used) {
    if (has(name) && of(name) != name) loose[found_.at(name).difference].push_back(name);
  }
  for (const auto& [difference, repeating] : loose) {
    const Names names = distinct(repeating);
    const std::string what = fmt::format(
        "{} of {} {}, such as '{}' to '{}'.", counted(std::ssize(names), "gene name"), sides,
        reasons.at(static_cast<std::size_t>(difference)), names[0], of(names[0]));
    if (difference == Difference::letter_case) {
      warnings.push_back(fmt::format(
          "matched {} Check them: letter case can tell species, or even genes, apart.", what));
    } else {
      notes.push_back("Matched " + what);
    }
  }
}

std::string GeneMatch::doubts(const Names& absent) const {
  const auto doubted =
      std::ranges::find_if(absent, [&](const std::string& name) { return doubts_.contains(name); });
  return doubted == absent.end()
             ? ""
             : fmt::format(" Names that are alike were not matched where that takes a guess: {}.",
                           doubts_.at(*doubted));
}

Names genes_within(const std::string& name) {
  if (name.find_first_of("/;,|") == npos || Spelling::of(name).is_double()) return {name};
  Names parts;
  if (name.find("///") != npos) {
    for (std::size_t first = 0, last = 0; last != npos; first = last + 3) {
      last = name.find("///", first);
      parts.emplace_back(trim(std::string_view(name).substr(first, last - first)));
    }
  } else if (const auto mark = name.find_first_of(";,|"); mark != npos) {
    parts = split(name, name[mark]);
    // Yeast's ARG5,6 is one gene, and a phrase is no list.
    const auto is_symbol = [](const std::string& part) {
      return part.empty() || (part.size() > 1 && !is_digits(part) && part.find(' ') == npos);
    };
    if (!std::ranges::all_of(parts, is_symbol)) parts.clear();
  }
  std::erase(parts, "---");
  parts = different_names(parts);
  return parts.empty() ? Names{name} : parts;
}

}  // namespace cosift
