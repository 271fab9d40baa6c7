#include "io/cohort/missing_marks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "engine/checks/gap_codes.h"
#include "io/names/name_index.h"
#include "io/names/name_parts.h"
#include "io/source/labels.h"
#include "io/text/records.h"
#include "io/text/shell_word.h"
#include "io/text/spelling.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

bool has(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// Na is sodium, and NAT is normal adjacent tissue.
bool is_plain_mark(const std::string& value) {
  return value == "NaT" ||
         (value != "Na" && word_lists::plain_missing_marks.has(lower_case(value)));
}

bool is_bracketed(std::string_view text) {
  return (text.starts_with('[') && text.ends_with(']')) ||
         (text.starts_with('<') && text.ends_with('>')) ||
         (text.starts_with('(') && text.ends_with(')'));
}

bool is_missing_phrase(const std::string& value) {
  std::string text = case_folded(value);
  std::ranges::replace_if(text, [](char c) { return c == '_' || c == '-'; }, ' ');
  const std::string_view whole = trim(text);
  const std::string_view words =
      is_bracketed(whole) ? trim(whole.substr(1, whole.size() - 2)) : whole;
  return word_lists::missing_phrases.has(whole) || word_lists::missing_phrases.has(words) ||
         words.starts_with("missing:") ||
         (words.starts_with("not") && word_lists::missing_after_not.has(trim(words.substr(3))));
}

// Brackets with digits in them are ranges.
bool resembles_mark(const std::string& value) {
  return word_lists::possible_missing_marks.has(alphanumeric_key(value)) ||
         (is_bracketed(value) && !has_digit(value));
}

bool is_null(const std::string& value) {
  return lower_case(value) == "null";
}

bool is_genotype(const std::string& value) {
  std::string text = lower_case(value);
  if (word_lists::genotype_parts.occurs_in(text)) return true;
  std::ranges::replace_if(text, [](char c) { return c == '_' || c == '-' || c == '/'; }, ' ');
  return word_lists::genotype_words.has_any(split(text, ' '));
}

bool may_be_mark_or_value(const std::string& value) {
  return is_null(value) || value == "--" || value == "Na";
}

// `others` are the column's values that are surely no marks.
bool is_value_among(const std::string& value, const Names& others, const std::string& column) {
  if (std::ranges::all_of(others, is_number)) return false;
  if (value == "--") return has(others, "++") || has(others, "+-") || has(others, "-+");
  return !is_null(value) || others.size() == 1 ||
         lower_case(column).find("genotype") != std::string::npos ||
         std::ranges::any_of(others, is_genotype);
}

// A class Na does not make a value of NA.
bool is_kept(const std::string& mark, const Names& kept) {
  return is_plain_mark(mark) ? has(kept, mark) : find_class(kept, mark).has_value();
}

struct Verdict {
  std::map<std::string, Index> missing;  // With how often each occurs.
  Names spared;                          // Marks that the rest of the column shows to be values.
  Names suspects;                        // Values that may be marks.
};

// Moves the numbers that stand for a gap from the `levels` to the verdict.
void judge_numbers(const Names& kept, const Names& values, Names& levels, Verdict& verdict) {
  if (std::ranges::none_of(levels, is_number)) return;
  std::map<double, Index> occurrences;
  for (const std::string& value : values) {
    const auto number = parse_number(value);
    if (number && !verdict.missing.contains(value)) ++occurrences[*number];
  }
  const std::vector<double> codes = gap_codes(occurrences, std::ssize(values));
  // Among names, a large number is one more name.
  const bool are_quantities = std::ranges::all_of(levels, is_number);
  std::erase_if(levels, [&](const std::string& level) {
    const double number = parse_number(level).value_or(0);
    const bool is_code = std::ranges::count(codes, number) > 0 && (are_quantities || number < 0);
    const bool may_be_code =
        number < -100 && number == std::round(number) && looks_like_code(number);
    if ((!is_code && !may_be_code) || is_kept(level, kept)) return false;
    is_code ? void(verdict.missing[level]) : verdict.spared.push_back(level);
    return is_code;
  });
}

Verdict judge(const MissingMarks& marks, const Names& values, const std::string& column) {
  Names levels = pick(values, NameIndex(values).distinct_places());
  Names added;
  for (const std::string& name : marks.added) added.push_back(meaning_of(name));

  Verdict verdict;
  Names doubtful;
  Names others;
  for (std::string& level : levels) {
    const bool is_mark = (!added.empty() && has(added, meaning_of(level))) ||
                         is_plain_mark(level) || word_lists::missing_signs.has(level) ||
                         is_missing_phrase(level);
    if ((!is_mark && !may_be_mark_or_value(level)) || is_kept(level, marks.kept)) {
      if (resembles_mark(level) && !is_kept(level, marks.kept)) verdict.suspects.push_back(level);
      others.push_back(std::move(level));
    } else if (is_mark) {
      verdict.missing[level];
    } else {
      doubtful.push_back(std::move(level));
    }
  }
  judge_numbers(marks.kept, values, others, verdict);
  for (const std::string& level : doubtful) {
    if (!is_value_among(level, others, column)) {
      verdict.missing[level];
    } else if (is_null(level)) {
      verdict.spared.push_back(level);
    }
  }
  for (const std::string& value : values) {
    if (const auto mark = verdict.missing.find(value); mark != verdict.missing.end())
      ++mark->second;
  }
  return verdict;
}

}  // namespace

Names MissingMarks::known_values(const Annotation& column) const {
  Names values = normalised(column.values());
  const Verdict verdict = judge(*this, values, column.name);
  std::ranges::replace_if(
      values, [&](const std::string& value) { return verdict.missing.contains(value); }, "");
  return values;
}

Names MissingMarks::found_in(const Annotation& column) const {
  Names marks;
  const Verdict verdict = judge(*this, normalised(column.values()), column.name);
  for (const auto& [mark, count] : verdict.missing) marks.push_back(mark);
  return marks;
}

std::vector<double> MissingMarks::real_numbers() const {
  std::vector<double> numbers;
  for (const std::string& value : kept) {
    if (const auto number = parse_number(value)) numbers.push_back(*number);
  }
  return numbers;
}

void MissingMarks::explain(const Annotation& column, Names& notes, Names& warnings) const {
  const Verdict verdict = judge(*this, normalised(column.values()), column.name);
  Names counts;
  bool is_guess = false;
  for (const auto& [mark, count] : verdict.missing) {
    counts.push_back(fmt::format("'{}' ({})", mark, count));
    is_guess = is_guess || !(is_plain_mark(mark) || find_class(added, mark));
  }
  if (is_guess) {
    warnings.push_back(fmt::format(
        "in column '{}', took {} as missing. If one is a real value, name it with ⟦not-missing⟧.",
        column.name, list_names(counts, 30)));
  } else if (!counts.empty()) {
    notes.push_back(
        fmt::format("In column '{}', took {} as missing.", column.name, list_names(counts, 30)));
  }
  for (const std::string& value : verdict.spared) {
    warnings.push_back(fmt::format(
        "in column '{0}', took '{1}' as a real value, going by the others. Confirm that with "
        "⟦not-missing={2}⟧, or add ⟦missing={2}⟧.",
        column.name, value, shell_word(value)));
  }
  if (verdict.suspects.empty()) return;
  warnings.push_back(fmt::format(
      "in column '{0}', kept what may be a mark for missing: {1}. Add ⟦missing={2}⟧, or confirm it "
      "with ⟦not-missing={2}⟧.",
      column.name, list_names(verdict.suspects, 5),
      shell_word(fmt::format("{}", fmt::join(first_of(verdict.suspects, 5), ",")))));
}

}  // namespace cosift
