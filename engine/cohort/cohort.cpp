#include "engine/cohort/cohort.h"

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
  const Outcome& outcome = cohort.outcome;
  const auto has_none_from = [](const std::vector<int>& codes, int end) {
    return std::ranges::all_of(codes, [&](int code) { return code >= unlabelled && code < end; });
  };
  if (!has_none_from(outcome.labels, outcome.class_count())) throw bad_labels();
  if (!has_none_from(outcome.events, 2) || outcome.events.size() != outcome.times.size())
    throw input_error("an event must be 1, or 0 if censored.");
  if (outcome.kind == OutcomeKind::classes) return;
  const bool is_time = outcome.kind == OutcomeKind::survival;
  for (const Index i : outcome.known()) {
    const double value = outcome.measurements()[i];
    if (std::abs(value) < largest_value && (value >= 0 || !is_time)) continue;
    throw input_error("sample '{}' has the {} {}. Correct it, or leave the sample out.",
                      cohort.sample_name(i), is_time ? "time" : "response", value);
  }
}

void require_learnable_classes(const Cohort& cohort) {
  if (cohort.outcome.classes.size() < 2 || std::ssize(cohort.outcome.known()) < cohort.samples ||
      std::ranges::count(cohort.class_sizes(), 0) > 0) {
    throw bad_labels();
  }
  if (cohort.outcome.weights.empty()) return;
  for (const Indices& members : members_of(cohort.outcome.labels)) {
    if (std::ranges::max(pick(cohort.outcome.weights, members)) > 0) continue;
    throw input_error(
        "⟦weights⟧ gives all of class '{}' the weight 0. Leave the class out with ⟦classes⟧.",
        cohort.outcome.classes[cohort.outcome.labels[members[0]]]);
  }
}

void require_learnable_values(const Cohort& cohort) {
  const Indices known = cohort.outcome.known();
  if (std::ssize(known) < cohort.samples) {
    throw input_error(
        "sample '{}' has no outcome. Correct it, or leave the sample out.",
        cohort.sample_name(std::ranges::mismatch(known, sequence(cohort.samples)).in1 -
                           known.begin()));
  }
  const Outcome counting = cohort.outcome.subset(
      where(cohort.samples, [&](Index i) { return cohort.outcome.weight_of(i) > 0; }));
  const bool is_survival = counting.kind == OutcomeKind::survival;
  if (is_survival ? counting.event_count() > 0 : distinct(counting.responses).size() > 1) return;
  throw input_error("{} has {}{}, so there is nothing to learn from. Check the outcome{}.",
                    cohort.outcome_name, is_survival ? "no event" : "no two different responses",
                    cohort.outcome.weights.empty() ? "" : " among the samples that have any weight",
                    cohort.outcome.weights.empty() ? "" : " and ⟦weights⟧");
}

}  // namespace

Cohort Cohort::subset(const Indices& positions) const {
  Cohort part = *this;
  part.samples = std::ssize(positions);
  part.outcome = outcome.subset(positions);
  for (std::vector<double>& column : part.covariates) column = pick(column, positions);
  part.sample_name = [name_of = sample_name, positions](Index i) { return name_of(positions[i]); };
  if (folds.empty()) return part;
  const Indices kept = converted<Index>(pick(folds, positions));
  part.fold_names = pick(fold_names, distinct(kept));
  part.folds = converted<int>(positions_in(distinct(kept), kept));
  return part;
}

Names Cohort::gene_names(const Indices& columns) const {
  Names names;
  std::ranges::transform(columns, std::back_inserter(names), gene_name);
  return names;
}

std::string Cohort::study_name(int study) const {
  return study < std::ssize(study_names) ? study_names[study] : by_number(study);
}

std::string Cohort::stratum_name(int stratum) const {
  if (outcome.studies.empty())
    return stratum < std::ssize(level_names) ? level_names[stratum] : by_number(stratum);
  const bool is_of_any = stratum < 0;
  std::string study = is_of_any ? "(any study)" : study_name(stratum / most_levels_in_a_study);
  if (level_names.empty()) return study;
  return study + "/" + level_names[is_of_any ? -1 - stratum : stratum % most_levels_in_a_study];
}

Indices Cohort::class_sizes() const {
  Indices sizes(outcome.classes.size());
  for (const int label : outcome.labels) {
    if (label != unlabelled) ++sizes[label];
  }
  return sizes;
}

void Cohort::check() const {
  const std::vector<double>& weights = outcome.weights;
  const auto require_one_each = [&](const auto& list, std::string_view what) {
    if (!list.empty() && std::ssize(list) != samples)
      throw input_error("{} has {} for {}. Give one for each.", what,
                        counted(std::ssize(list), "value"), counted(samples, "sample"));
  };
  require_one_each(outcome.sampling_strata(), "⟦labels⟧");
  check_outcomes(*this);
  require_one_each(folds, "⟦own_folds⟧");
  for (const int fold : distinct(folds))
    require_within({0, std::ssize(fold_names) - 1}, fold, "each of ⟦own_folds⟧");
  require_one_each(outcome.groups, "⟦groups⟧");
  require_one_each(outcome.strata, "⟦strata⟧");
  require_one_each(outcome.studies, "⟦study-column⟧");
  if (has_offset && outcome.class_count() > 2)
    throw input_error(
        "⟦offset⟧ is one number for each sample, which cannot serve {} classes. Use ⟦covariates⟧.",
        outcome.class_count());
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
  if (outcome.class_count() == 2) require_within({0, 1}, outcome.positive, "⟦positive⟧");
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
  outcome.kind == OutcomeKind::classes ? require_learnable_classes(*this)
                                       : require_learnable_values(*this);
}

Names Cohort::small_classes(Index least, std::string_view consequence) const {
  const Indices sizes = class_sizes();
  Names warnings;
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] >= least) continue;
    warnings.push_back(fmt::format("class '{}' has only {} samples: {}.", outcome.classes[c],
                                   sizes[c], consequence));
  }
  return warnings;
}

void Cohort::broadcast(const Communicator& comm) {
  const auto share = [&](auto&... members) {
    ((members = comm.from_root(std::move(members))), ...);
  };
  share(samples, genes, folds, has_found_groups, references, has_offset);
  outcome = outcome.from_root(comm);
  covariates.resize(comm.from_root(covariates.size()));
  std::ranges::for_each(covariates, share);
}

TrainingSet Cohort::training_set(const Samples& rows, std::uint64_t seed) const {
  const Communicator& comm = rows.comm;
  const Index held = comm.sum(rows.local_count());
  if (const Index expected = comm.from_root(samples); held != expected)
    throw input_error("the matrix has {} for {}.", counted(held, "row"),
                      counted(expected, "sample"));
  TrainingSet data{rows, outcome.scattered(comm, rows.local_count()), {}, seed};
  data.references = comm.from_root(references);
  data.has_offset = comm.from_root(has_offset);
  if (data.outcome.kind == OutcomeKind::classes)
    data.outcome.labels.resize(rows.local_count(), unlabelled);
  const std::vector<double> none;
  data.covariates.resize(comm.from_root(covariates.size()));
  for (std::size_t c = 0; c < data.covariates.size(); ++c)
    data.covariates[c] = comm.scatter(comm.is_root() ? covariates[c] : none, rows.local_count());
  return data;
}

}  // namespace cosift
