#include "drivers/run/learnable_classes.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "engine/base/error.h"
#include "engine/study/study.h"

namespace cosift {
namespace {

// Empty unless the classes are many, and all numbers.
std::string response_hint(const Labels& labels) {
  constexpr std::size_t most_usual = 10;
  const bool are_numbers = std::ranges::all_of(
      labels.classes, [](const std::string& name) { return parse_number(name).has_value(); });
  return are_numbers && labels.classes.size() > most_usual
             ? " If it is a quantity to predict, give it as ⟦response⟧."
             : "";
}

Names classes_of_size(const Labels& labels, Index least, Index most) {
  const Indices sizes = labels.class_sizes();
  return pick(labels.classes, where(std::ssize(sizes), [&](Index c) {
                return sizes[c] >= least && sizes[c] <= most;
              }));
}

// The values of a donor's ID, or of an age, come a few times each. Rare classes hold few samples.
bool is_thinly_spread(const Labels& labels, Index lone) {
  constexpr Index few = 4;
  const Index samples = std::ssize(labels.labelled());
  Index among_few = 0;
  for (const Index size : labels.class_sizes()) among_few += size <= few ? size : 0;
  return (std::ssize(labels.classes) > few && 2 * among_few > samples) ||
         (!response_hint(labels).empty() && lone > 2 && 100 * lone > samples);
}

Labels without_lone_classes(Console& console, const Labels& labels, const std::string& column,
                            const std::string& file) {
  const Names lone = classes_of_size(labels, 1, 1);
  if (lone.empty()) return labels;
  const std::string problem = fmt::format(
      "only one sample has the class '{}'{}", lone[0],
      lone.size() > 1 ? fmt::format(" (likewise {})", list_names(std::span(lone).subspan(1))) : "");
  if (is_thinly_spread(labels, std::ssize(lone))) {
    throw input_error(
        "column '{}' of '{}' has {} different values on {} samples, and {}. It looks like an ID or "
        "a "
        "measurement: give ⟦label⟧ a column of classes, or choose some with ⟦classes⟧.{}",
        column, file, labels.classes.size(), labels.labelled().size(), problem,
        response_hint(labels));
  }
  const Names others = classes_of_size(labels, 2, std::ssize(labels.codes));
  if (others.size() < 2) {
    throw input_error(
        "in column '{}' of '{}', {}, and a model needs two classes of at least two samples. Check "
        "⟦label⟧ and ⟦classes⟧.",
        column, file, problem);
  }
  console.warn(fmt::format("left out {}: in column '{}' {}, and a class needs at least two.",
                           counted(std::ssize(lone), "sample"), column, problem));
  return labels.restricted_to(others, "⟦classes⟧");
}

}  // namespace

void require_learnable(const Labels& labels, const std::string& column, const std::string& file) {
  if (labels.classes.size() < 2) {
    throw input_error(
        "column '{}' of '{}' gives {}, and at least two are needed. Check ⟦label⟧ and ⟦classes⟧.",
        column, file,
        labels.classes.empty() ? "no class"
                               : fmt::format("only one class, '{}'", labels.classes[0]));
  }
  if (std::ssize(labels.classes) > most_classes) {
    throw input_error(
        "column '{}' of '{}' has {} different values ({}), and a label may have up to {} classes. "
        "Is it an ID or a number? "
        "Give ⟦label⟧ a column of classes, or choose some with ⟦classes⟧.{}",
        column, file, labels.classes.size(), list_names(labels.classes, 3), most_classes,
        response_hint(labels));
  }
  const Names lone = classes_of_size(labels, 1, 1);
  if (lone.size() > 2 && 2 * lone.size() > labels.classes.size() &&
      10 * lone.size() > labels.labelled().size()) {
    throw input_error(
        "column '{}' of '{}' has {} different values, most of them on only one sample ({}). It "
        "looks like an ID or a measurement: give ⟦label⟧ a column of classes.{}",
        column, file, labels.classes.size(), list_names(lone, 3), response_hint(labels));
  }
}

Labels classes_to_learn(Console& console, const Labels& given, const std::string& column,
                        const std::string& file) {
  Labels labels = without_lone_classes(console, given, column, file);
  if (const std::string hint = response_hint(labels); !hint.empty())
    console.warn(fmt::format("column '{}' has {} different numbers, each taken as a class.{}",
                             column, labels.classes.size(), hint));
  return labels;
}

}  // namespace cosift
