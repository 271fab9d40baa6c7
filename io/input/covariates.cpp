#include "io/input/covariates.h"

#include <cmath>

#include "engine/base/error.h"
#include "io/input/labels.h"

namespace cosift {

Names complete_column(const InputFile& file, const Indices& rows, const std::string& column,
                      std::string_view option) {
  Names values = pick(file.column(column), rows);
  const Indices missing = where(std::ssize(values), [&](Index i) { return values[i].empty(); });
  if (missing.empty()) return values;
  throw input_error(
      "{} needs a value of '{}' for every sample, and it is missing for {}: {}. Fill it in, or "
      "leave those samples out.",
      option, column, missing.size(),
      list_names(pick(file.sample_names(), pick(rows, missing)), 5));
}

std::vector<double> numeric_column(const InputFile& file, const Indices& rows,
                                   const std::string& column, std::string_view option) {
  constexpr double largest = 1e100;
  std::vector<double> numbers;
  for (const std::string& text : complete_column(file, rows, column, option)) {
    const double number = parse_number(text).value_or(NAN);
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
    const Names levels = distinct(complete_column(file, rows, column, "--covariates"));
    const Indices texts =
        where(std::ssize(levels), [&](Index k) { return !parse_number(levels[k]); });
    const bool declared = find_name(categorical, column).has_value();
    if (!declared && !texts.empty() && 2 * texts.size() < levels.size() && levels.size() > 5) {
      throw input_error(
          "the covariate '{}' holds numbers, but also '{}'. Correct that, or add --categorical {}.",
          column, levels[texts[0]], column);
    }
    if (texts.empty() && !declared && !file.annotation(column).is_categorical) {
      terms.push_back({column, ""});
      continue;
    }
    if (std::ssize(levels) > most_levels || levels.size() == rows.size()) {
      throw input_error(
          "the covariate '{}' has {} levels ({}) in {} samples. It may have {} and must repeat "
          "some: merge levels, or leave it out.",
          column, levels.size(), list_names(levels, 3), rows.size(), most_levels);
    }
    for (const std::string& level : levels) terms.push_back({column, level});
  }
  return terms;
}

Covariates covariate_values(const InputFile& file, const Indices& rows,
                            const std::vector<CovariateTerm>& terms) {
  Covariates covariates;
  while (covariates.size() < terms.size()) {
    const std::size_t first = covariates.size();
    const std::string& column = terms[first].column;
    if (terms[first].level.empty()) {
      covariates.push_back(numeric_column(file, rows, column, "--covariates"));
      continue;
    }
    Names levels;
    for (std::size_t k = first; k < terms.size() && terms[k].column == column; ++k)
      levels.push_back(terms[k].level);
    covariates.resize(first + levels.size(), std::vector<double>(rows.size()));
    const Names values = complete_column(file, rows, column, "--covariates");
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

}  // namespace cosift
