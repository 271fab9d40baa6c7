#include "io/cohort/covariates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "io/source/labels.h"
#include "io/text/digit_groups.h"
#include "io/text/records.h"
#include "io/text/shell_word.h"

namespace cosift {

namespace {

int first_declared(const Annotation& column, const Names& levels) {
  for (const std::string& level : column.levels ? column.levels() : Names()) {
    if (const auto found = find_class(levels, std::string(trim(level)))) return *found;
  }
  return 0;
}

Names gapless_column(const InputFile& file, const Indices& rows, const std::string& column,
                     std::string_view option) {
  Names values = pick(file.column(column), rows);
  const Indices missing =
      pick(rows, where(std::ssize(values), [&](Index i) { return values[i].empty(); }));
  if (missing.empty()) return values;
  const Names marks = file.missing_marks(column);
  throw input_error(
      "{} needs a value of '{}' for every sample, and it is missing for {}: {}. Fill it in, or "
      "leave those samples out{}.{}",
      option, column, missing.size(), list_names(pick(file.sample_names(), missing), 5),
      option == "⟦covariates⟧" ? ", which ⟦complete-cases⟧ does in training" : "",
      marks.empty() ? ""
                    : fmt::format(" Taken as missing: {}; ⟦not-missing⟧ names real values.",
                                  list_names(marks)));
}

// 10 338, 10'338 or 1,234; or 1,234.5 among numbers that are written otherwise.
bool is_grouped_number(const std::string& level) {
  std::string digits = case_folded(level);
  std::erase_if(digits, [](char c) { return c == ' ' || c == '\''; });
  return is_number(digits) || proven_group_mark(level);
}

// "61 years". A few such levels are doses or time points.
bool are_numbers_with_a_unit(const Names& levels) {
  constexpr std::size_t most_usual = 10;
  if (levels.size() <= most_usual) return false;
  const std::string unit = levels[0].substr(levels[0].find_last_of("0123456789") + 1);
  return !unit.empty() && std::ranges::all_of(levels, [&](const std::string& level) {
    return level.ends_with(unit) && is_number(level.substr(0, level.size() - unit.size()));
  });
}

// Refuses levels that are nearly all numbers.
bool is_numeric(const Names& levels, const std::string& column) {
  const bool has_commas = has_decimal_commas(levels);
  const Indices texts = where(std::ssize(levels), [&](Index k) {
    return !(has_commas ? parse_decimal_comma(levels[k]) : parse_number(levels[k]));
  });
  if (texts.empty()) return true;
  if (std::ranges::all_of(levels, is_grouped_number) || are_numbers_with_a_unit(levels)) {
    throw input_error(
        "the covariate '{0}' holds numbers such as '{1}'. Write them with a decimal point, and no "
        "unit or separator of thousands; or add ⟦categorical={2}⟧.",
        column, levels[texts[0]], shell_word(column));
  }
  if (2 * texts.size() < levels.size() && levels.size() > 5) {
    throw input_error(
        "the covariate '{0}' holds numbers, but also '{1}'. Correct that, name it with ⟦missing⟧, "
        "or add ⟦categorical={2}⟧.",
        column, levels[texts[0]], shell_word(column));
  }
  return false;
}

Names levels_of(const std::vector<CovariateTerm>& terms, const std::string& column) {
  Names levels;
  for (const CovariateTerm& term : terms) {
    if (term.column == column && !term.level.empty() && term.role != CovariateTerm::Role::study)
      levels.push_back(term.level);
  }
  return levels;
}

}  // namespace

Names complete_column(const InputFile& file, const Indices& rows, const std::string& column,
                      std::string_view option) {
  Names values = gapless_column(file, rows, column, option);
  if (file.letter_case() == LetterCase::keep) return values;
  const Labels levels = Labels::from_values(values);
  const std::vector<Names> respellings = levels.respellings();
  if (respellings.empty()) return values;
  if (file.letter_case() == LetterCase::refuse) throw respelling_error(column, respellings[0]);
  return levels.merged().values();
}

std::vector<double> numeric_column(const InputFile& file, const Indices& rows,
                                   const std::string& column, std::string_view option) {
  constexpr double largest = 1e100;
  const Names texts = with_plain_numbers(gapless_column(file, rows, column, option));
  const bool has_commas = has_decimal_commas(texts);
  std::vector<double> numbers;
  for (const std::string& text : texts) {
    const double number =
        (has_commas ? parse_decimal_comma(text) : parse_number(text)).value_or(NAN);
    if (!(std::abs(number) < largest)) {
      throw input_error("{} needs numbers in column '{}', and sample '{}' has '{}'. Correct it.",
                        option, column, file.sample_names()[rows[numbers.size()]], text);
    }
    numbers.push_back(number);
  }
  return numbers;
}

std::vector<CovariateTerm> covariate_terms(const InputFile& file, const Indices& rows,
                                           const Names& columns, const Names& categorical) {
  constexpr Index most_levels = 200;
  std::vector<CovariateTerm> terms;
  for (const std::string& column : columns) {
    if (!find_name(categorical, column) &&
        is_numeric(with_plain_numbers(distinct(gapless_column(file, rows, column, "⟦covariates⟧"))),
                   column) &&
        !file.annotation(column).is_categorical) {
      terms.push_back({column, ""});
      continue;
    }
    const Names levels = distinct(complete_column(file, rows, column, "⟦covariates⟧"));
    if (std::ssize(levels) > most_levels || levels.size() == rows.size()) {
      throw input_error(
          "the covariate '{}' has {} levels ({}) in {} samples. It may have {} and must repeat "
          "some: merge levels, or leave it out.",
          column, levels.size(), list_names(levels, 3), rows.size(), most_levels);
    }
    const int reference = first_declared(file.annotation(column), levels);
    for (int k = 0; k < std::ssize(levels); ++k)
      terms.push_back(
          {column, levels[k],
           k == reference ? CovariateTerm::Role::reference : CovariateTerm::Role::plain});
  }
  return terms;
}

Indices reference_levels(const std::vector<CovariateTerm>& terms) {
  Indices references;
  for (const CovariateTerm& term : terms) {
    auto reference = std::ranges::find_if(terms, [&](const CovariateTerm& other) {
      return other.column == term.column && other.role == CovariateTerm::Role::reference;
    });
    if (reference == terms.end())
      reference = std::ranges::find(terms, term.column, &CovariateTerm::column);
    references.push_back(term.level.empty() ? no_reference : reference - terms.begin());
  }
  return references;
}

Covariates covariate_values(const InputFile& file, const Indices& rows,
                            const std::vector<CovariateTerm>& terms) {
  Covariates covariates;
  while (covariates.size() < terms.size()) {
    const std::size_t first = covariates.size();
    const std::string& column = terms[first].column;
    if (terms[first].role == CovariateTerm::Role::study) {
      covariates.emplace_back(rows.size());
      continue;
    }
    if (terms[first].level.empty()) {
      covariates.push_back(numeric_column(
          file, rows, column,
          terms[first].role == CovariateTerm::Role::offset ? "⟦offset⟧" : "⟦covariates⟧"));
      continue;
    }
    Names levels;
    for (std::size_t k = first; k < terms.size() && terms[k].column == column; ++k)
      levels.push_back(terms[k].level);
    covariates.resize(first + levels.size(), std::vector<double>(rows.size()));
    const Names values = gapless_column(file, rows, column, "⟦covariates⟧");
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto level = find_class(levels, values[i]);
      if (!level) {
        throw input_error(
            "sample '{}' has '{}' in column '{}', and the model knows only {}. Correct it, or "
            "leave the sample out.",
            file.sample_names()[rows[i]], values[i], column, list_names(levels));
      }
      covariates[first + *level][i] = 1;
    }
  }
  return covariates;
}

Names respelled_levels(const InputFile& file, const Indices& rows,
                       const std::vector<CovariateTerm>& terms) {
  Names notes;
  for (const std::string& column : distinct(each(terms, &CovariateTerm::column))) {
    const Names levels = levels_of(terms, column);
    if (levels.empty()) continue;
    Names pairs;
    for (const std::string& value : distinct(pick(file.column(column), rows))) {
      if (const auto level = find_class(levels, value); level && levels[*level] != value)
        pairs.push_back(fmt::format("'{}' as the model's '{}'", value, levels[*level]));
    }
    if (!pairs.empty())
      notes.push_back(fmt::format("In column '{}', took {}.", column, list_names(pairs)));
  }
  return notes;
}

}  // namespace cosift
