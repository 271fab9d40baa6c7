#include "drivers/run/transform_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/error.h"

// docs/input.md has these rules as a table.

namespace cosift {
namespace {

// Measurements in mixed units span decades just as expression does, but come in fewer columns. They
// are seldom all whole numbers, so counts are recognised in fewer.
constexpr Index least_counted_genes = 20;
constexpr Index least_linear_genes = 50;
// Up to here a value may be a percentage.
constexpr double largest_percentage = 100;

// Expression on a linear scale has 5 to 500, its logarithm under 3, and an even spread 2.
double tail_ratio(const ValueSurvey& values) {
  return values.quantile(0.99) / values.quantile(0.5);
}

bool has_long_tail(const ValueSurvey& values) {
  return tail_ratio(values) >= 2.5;
}

// Estimated counts have some fractions. Intensities in the millions are whole only by rounding.
bool are_mostly_counts(const ValueSurvey& values) {
  return 2 * values.whole >= values.positives && values.quantile(0.5) < million;
}

// A clinical table: a few dozen columns, with many flags beside large numbers.
bool has_mixed_units(const ValueSurvey& values) {
  return values.genes < 200 && 3 * values.coded_genes > values.genes &&
         values.largest > largest_logarithm;
}

[[noreturn]] void refuse_unclear(const std::string& file, const std::string& finding,
                                 const char* linear_kind, Transform for_linear) {
  throw input_error(
      "cannot tell whether the values of '{}' need a logarithm: {}. Give ⟦transform={}⟧ if they "
      "are {}, or ⟦transform=none⟧ to use them as they are.",
      file, finding, name_of(for_linear), linear_kind);
}

TransformChoice for_negatives(const ValueSurvey& values) {
  TransformChoice choice{Transform::none, "some values are negative"};
  if (values.genes >= least_linear_genes && values.largest > 1000 && has_long_tail(values) &&
      3 * values.negatives < 2 * values.positives) {
    choice.warning =
        "the values look like intensities on a linear scale, but some are negative, so they get no "
        "logarithm. Raise those to a floor first, or give ⟦transform=none⟧ to use them as they "
        "are.";
  }
  return choice;
}

TransformChoice for_few_columns(const ValueSurvey& values) {
  TransformChoice choice{Transform::none,
                         fmt::format("a table of {} like these need not hold expression",
                                     counted(values.genes, "column"))};
  if (values.whole == values.positives && values.largest >= 100) {
    choice.warning =
        "the values may be raw counts, but there are too few genes to tell, so they get no "
        "logarithm. Give ⟦transform=log2⟧ if they are, or ⟦transform=none⟧ to use them as they "
        "are.";
  }
  return choice;
}

TransformChoice for_whole_numbers(const ValueSurvey& values, const std::string& file) {
  if (values.levels() <= 4)
    return {Transform::none, "the values have only a few levels, as genotypes and marks do"};
  if (values.genes < least_counted_genes || has_mixed_units(values)) return for_few_columns(values);
  // The largest count is rare, and the top of a scale of scores or of grey levels is not.
  if (values.largest < 256 && values.share_at_top() >= 0.03)
    return {Transform::none, "the values are whole numbers on a bounded scale, as scores are"};
  if (values.quantile(0.25) == 2 && values.quantile(0.6) == 2)
    return {Transform::none, "the commonest value is 2, as among copy numbers"};
  if (values.largest <= largest_logarithm && tail_ratio(values) < 2) {
    refuse_unclear(file,
                   "they are small whole numbers without the long tail of counts, as rounded "
                   "logarithms are",
                   "counts", Transform::log_norm);
  }
  return {Transform::log_norm, "the values are whole numbers that look like counts"};
}

TransformChoice for_fractions(const ValueSurvey& values, const std::string& file) {
  if (values.largest <= largest_logarithm)
    return {Transform::none, "the values are small and have fractions, as logarithms do"};
  if (values.genes < least_linear_genes || has_mixed_units(values)) return for_few_columns(values);
  if (10 * std::min(values.logged_samples, values.linear_samples) >= values.samples) {
    refuse_unclear(file, "some samples look like logarithms, and others reach the thousands",
                   "all on a linear scale", Transform::log2);
  }
  if (!has_long_tail(values))
    return {Transform::none, "the values lack the long upper tail of expression on a linear scale"};
  if (values.largest <= largest_percentage) {
    refuse_unclear(file,
                   fmt::format("they reach about {:.0f}, which is large for a logarithm and small "
                               "for expression on a linear scale",
                               values.largest),
                   "on a linear scale", Transform::log2);
  }
  if (are_mostly_counts(values))
    return {Transform::log_norm, "most values are whole numbers, as estimated counts are"};
  return {Transform::log2,
          "the values are large and have a long upper tail, as intensities and TPM do"};
}

}  // namespace

TransformChoice TransformChoice::of(const ValueSurvey& values, const std::string& file) {
  if (values.negatives > 0) return for_negatives(values);
  if (values.largest <= 2)
    return {Transform::none, "the values are from 0 to 2, as shares, marks and genotypes are"};
  return values.whole == values.positives && are_mostly_counts(values)
             ? for_whole_numbers(values, file)
             : for_fractions(values, file);
}

std::string TransformChoice::note() const {
  return fmt::format("Chose ⟦transform={}⟧, since {}.", name_of(transform), reason);
}

}  // namespace cosift
