#include "engine/study/cohort.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "engine/base/params.h"

namespace cosift {

namespace {

Error bad_labels() {
  return input_error("the labels must be 0, 1, … with at least two classes and no gap.");
}

void check_outcomes(const Cohort& cohort) {
  const Index kinds = cohort.outcome == Outcome::classes    ? std::ssize(cohort.classes)
                      : cohort.outcome == Outcome::survival ? 2
                                                            : 1;
  if (std::ranges::any_of(cohort.labels, [&](int c) { return c < unlabelled || c >= kinds; }))
    throw cohort.outcome == Outcome::classes ? bad_labels()
                                             : input_error("an event must be 1, or 0 if censored.");
  if (cohort.outcome == Outcome::classes) return;
  if (cohort.values.size() != cohort.labels.size() || !cohort.classes.empty())
    throw input_error("this outcome needs a value for each label, and no classes.");
  for (const Index i : cohort.known()) {
    const double value = cohort.values[i];
    if (std::abs(value) < largest_value && (value >= 0 || cohort.outcome != Outcome::survival))
      continue;
    throw input_error("sample '{}' has the {} {}. Correct it, or leave the sample out.",
                      cohort.sample_name(i),
                      cohort.outcome == Outcome::survival ? "time" : "response", value);
  }
}

void require_learnable_classes(const Cohort& cohort) {
  if (cohort.classes.size() < 2 || std::ssize(cohort.known()) < cohort.samples ||
      std::ranges::count(cohort.class_sizes(), 0) > 0) {
    throw bad_labels();
  }
  if (cohort.weights.empty()) return;
  for (const Indices& members : members_of(cohort.labels)) {
    if (std::ranges::max(pick(cohort.weights, members)) > 0) continue;
    throw input_error(
        "⟦weights⟧ gives all of class '{}' the weight 0. Leave the class out with ⟦classes⟧.",
        cohort.classes[cohort.labels[members[0]]]);
  }
}

void require_learnable_values(const Cohort& cohort) {
  if (std::ssize(cohort.known()) < cohort.samples)
    throw input_error("some samples have no outcome. Leave them out.");
  const Truth counting = cohort.truth().subset(where(
      cohort.samples, [&](Index i) { return cohort.weights.empty() || cohort.weights[i] > 0; }));
  const bool is_survival = cohort.outcome == Outcome::survival;
  if (is_survival ? std::ranges::count(counting.labels, 1) > 0
                  : distinct(counting.values).size() > 1)
    return;
  throw input_error("{} has {}{}, so there is nothing to learn from. Check the outcome{}.",
                    cohort.outcome_name, is_survival ? "no event" : "no two different responses",
                    cohort.weights.empty() ? "" : " among the samples that have any weight",
                    cohort.weights.empty() ? "" : " and ⟦weights⟧");
}

}  // namespace

Names Cohort::gene_names(const Indices& columns) const {
  Names names;
  std::ranges::transform(columns, std::back_inserter(names), gene_name);
  return names;
}

Indices Cohort::class_sizes() const {
  Indices sizes(classes.size());
  for (const Index i : classes.empty() ? Indices() : known()) ++sizes[labels[i]];
  return sizes;
}

Indices Cohort::known() const {
  return where(std::ssize(labels), [&](Index i) { return labels[i] != unlabelled; });
}

Index Cohort::events() const {
  return outcome == Outcome::survival ? std::ranges::count(labels, 1) : 0;
}

void Cohort::check() const {
  const auto require_one_each = [&](const auto& list, std::string_view what) {
    if (!list.empty() && std::ssize(list) != samples)
      throw input_error("{} has {} for {}. Give one for each.", what,
                        counted(std::ssize(list), "value"), counted(samples, "sample"));
  };
  require_one_each(labels, "⟦labels⟧");
  check_outcomes(*this);
  require_one_each(folds, "⟦own_folds⟧");
  for (const int fold : distinct(folds))
    require_within({0, std::ssize(fold_names) - 1}, fold, "each of ⟦own_folds⟧");
  require_one_each(groups, "⟦groups⟧");
  const auto require_numbers = [&](const std::vector<double>& numbers, std::string_view what) {
    require_one_each(numbers, what);
    const auto bad =
        std::ranges::find_if_not(numbers, [](double x) { return std::abs(x) < largest_value; });
    if (bad != numbers.end())
      throw input_error("{} has {} for sample '{}'. Correct it, or leave the sample out.", what,
                        *bad, sample_name(bad - numbers.begin()));
  };
  require_numbers(weights, "⟦weights⟧");
  for (const std::vector<double>& column : covariates) {
    if (std::ssize(column) != samples)
      throw input_error("each of ⟦covariates⟧ needs a value for every sample.");
    require_numbers(column, "⟦covariates⟧");
  }
  if (classes.size() == 2) require_within({0, 1}, positive, "⟦positive⟧");
  if (weights.empty()) return;
  if (const auto least = std::ranges::min_element(weights); *least < 0) {
    throw input_error(
        "⟦weights⟧ gives sample '{}' the weight {}. Weights cannot be negative: correct it.",
        sample_name(least - weights.begin()), *least);
  }
}

void Cohort::check_comparable() const {
  if (samples < 2) throw input_error("at least two samples are needed.");
  if (genes < 1) throw input_error("the cohort has no genes. Check any list or filter of them.");
  check();
}

void Cohort::check_learnable() const {
  check_comparable();
  outcome == Outcome::classes ? require_learnable_classes(*this) : require_learnable_values(*this);
}

Names Cohort::small_classes(Index least, std::string_view consequence) const {
  const Indices sizes = class_sizes();
  Names warnings;
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] >= least) continue;
    warnings.push_back(
        fmt::format("class '{}' has only {} samples: {}.", classes[c], sizes[c], consequence));
  }
  return warnings;
}

void Cohort::broadcast(const Communicator& comm) {
  const auto share = [&](auto&... members) {
    ((members = comm.from_root(std::move(members))), ...);
  };
  share(samples, genes, positive, labels, groups, folds, weights, outcome, values);
  classes.resize(comm.from_root(classes.size()));
  covariates.resize(comm.from_root(covariates.size()));
  std::ranges::for_each(covariates, share);
}

TrainingSet Cohort::training_set(const Samples& rows, std::uint64_t seed) const {
  const Communicator& comm = rows.comm;
  const Index held = comm.sum(rows.local_count());
  if (const Index expected = comm.from_root(samples); held != expected)
    throw input_error("the matrix has {} for {}.", counted(held, "row"),
                      counted(expected, "sample"));
  const auto mine = [&]<class List>(const List& list) {
    return comm.from_root(list.empty()) ? std::optional<List>()
                                        : comm.scatter(list, rows.local_count());
  };
  TrainingSet data{rows, mine(labels).value_or(std::vector(rows.rows.size(), unlabelled)),
                   comm.from_root(static_cast<int>(classes.size())), comm.from_root(positive)};
  const std::vector<double> none;
  data.covariates.resize(comm.from_root(covariates.size()));
  for (std::size_t c = 0; c < data.covariates.size(); ++c)
    data.covariates[c] = comm.scatter(comm.is_root() ? covariates[c] : none, rows.local_count());
  data.weights = mine(weights);
  data.groups = mine(groups);
  data.seed = seed;
  data.outcome = comm.from_root(outcome);
  data.values = mine(values).value_or(std::vector<double>());
  return data;
}

}  // namespace cosift
