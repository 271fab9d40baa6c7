#include "io/cohort/subset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "engine/base/error.h"
#include "io/source/labels.h"
#include "io/source/source_subset.h"
#include "io/text/shell_word.h"
#include "io/text/unicode.h"
#include "io/text/word_lists.h"

namespace cosift {
namespace {

std::string spelled(const std::vector<Condition>& conditions) {
  Names parts;
  for (const auto& [column, values] : conditions)
    parts.push_back(
        fmt::format("{}{}{}", column, values.empty() ? "" : "=", fmt::join(values, ",")));
  return fmt::format("{}", fmt::join(parts, " and "));
}

Indices marks_in(const Names& levels, const std::string& column, const std::string& file) {
  const auto among = [&](const WordList& words, std::string_view as_decimal) {
    return where(std::ssize(levels), [&](Index k) {
      return words.has(lower_case(levels[k])) || levels[k] == as_decimal;
    });
  };
  Indices yes = among(word_lists::yes, "1.0");
  if (yes.size() + among(word_lists::no, "0.0").size() == levels.size()) return yes;
  throw input_error(
      "the gene annotation '{0}' of '{1}' is not a yes or a no: it has {2}. Say which to keep, "
      "with ⟦genes-where⟧ {3}=VALUE.",
      column, file, list_names(levels, 8), shell_word(column));
}

void keep_matching(Subset& subset, const Names& values, const Condition& condition,
                   std::string_view option, const std::string& file) {
  const Labels levels = Labels::from_values(values);
  Indices wanted =
      condition.values.empty() ? marks_in(levels.classes, condition.column, file) : Indices();
  for (const std::string& value : condition.values) {
    const auto level = find_class(levels.classes, composed(value).value_or(value));
    if (!level) {
      throw input_error("{} names '{}', which column '{}' of '{}' does not have.{} It has: {}.",
                        option, value, condition.column, file, did_you_mean(value, levels.classes),
                        list_names(levels.classes, 30));
    }
    wanted.push_back(*level);
  }
  const Names taken = pick(levels.classes, wanted);
  for (Names others : levels.respellings()) {
    const auto removed = std::erase_if(
        others, [&](const std::string& name) { return std::ranges::count(taken, name) > 0; });
    if (removed == 0 || others.empty()) continue;
    subset.warnings.push_back(fmt::format(
        "{} {} leaves out {}, which differs only in spelling. List it too if it means the same.",
        option, spelled({condition}), list_names(others)));
  }
  std::erase_if(subset.kept,
                [&](Index i) { return std::ranges::count(wanted, levels.codes[i]) == 0; });
}

void conclude(Subset& subset, const std::vector<Condition>& conditions, Index total,
              std::string_view noun, const std::string& file) {
  if (conditions.empty()) return;
  if (subset.kept.empty())
    throw input_error("no {} of '{}' has {}. Ask for less.", noun, file, spelled(conditions));
  subset.notes.push_back(fmt::format("Kept {} of {}, those with {}.", subset.kept.size(),
                                     counted(total, noun), spelled(conditions)));
}

void keep_complete(Subset& subset, const InputFile& file, const Names& columns) {
  const Indices before = subset.kept;
  Names gaps;
  for (const std::string& column : columns) {
    const Names values = file.column(column);
    const auto is_gap = [&](Index i) { return values[i].empty(); };
    if (const auto count = std::ranges::count_if(before, is_gap); count > 0)
      gaps.push_back(fmt::format("{} ({})", column, count));
    std::erase_if(subset.kept, is_gap);
  }
  if (gaps.empty()) return;
  if (subset.kept.empty()) {
    throw input_error("no sample has all covariates; values are missing in {}. Use fewer of them.",
                      list_names(gaps));
  }
  subset.warnings.push_back(fmt::format("left out {} of {} for a missing covariate: {}.",
                                        before.size() - subset.kept.size(),
                                        counted(std::ssize(before), "sample"), list_names(gaps)));
}

}  // namespace

Subset samples_where(const InputFile& file, const std::vector<Condition>& conditions,
                     const Names& complete) {
  Subset subset{sequence(file.source().samples())};
  for (const Condition& condition : conditions)
    keep_matching(subset, file.column(condition.column), condition, "⟦where⟧", file.path());
  conclude(subset, conditions, file.source().samples(), "sample", file.path());
  keep_complete(subset, file, complete);
  return subset;
}

Subset features_where(const InputFile& file, const std::vector<Condition>& conditions) {
  const std::vector<Annotation>& columns = file.source().feature_columns;
  Subset subset{sequence(file.source().features())};
  for (const Condition& condition : conditions) {
    Names values =
        columns[require_name(names_of(columns), condition.column, "gene annotation", file.path())]
            .values();
    for (std::string& value : values) value = std::string(trim(value));
    keep_matching(subset, values, condition, "⟦genes-where⟧", file.path());
  }
  conclude(subset, conditions, file.source().features(), "gene", file.path());
  return subset;
}

void InputFile::narrow(const Indices& samples, const Indices& features) {
  keep_samples(source_, samples);
  keep_features(source_, features);
  if (sample_names_.empty()) return;
  sample_names_ = pick(sample_names_, samples);
  feature_names_ = pick(feature_names_, features);
}

}  // namespace cosift
