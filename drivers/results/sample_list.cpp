#include "drivers/results/sample_list.h"

#include <algorithm>
#include <cmath>

#include "drivers/results/cuts.h"
#include "drivers/results/outcome_charts.h"
#include "engine/evaluate/even_choice.h"
#include "engine/evaluate/survival.h"

namespace cosift {
namespace {

// The called class, or the likeliest if there is no call.
int shown_class(const PredictionTable& table, Index i) {
  return table.call(i) == no_call ? table.best(i) : table.call(i);
}

const char* verdict_on(int call, int label) {
  if (call == no_call) return "unassigned";
  if (label == unlabelled) return "";
  return call == label ? "right" : "wrong";
}

// Wrong calls, the surest first, then the others from the least sure. In a cut, classes take turns.
Indices calls_by_interest(const PredictionTable& table, const std::vector<int>& labels) {
  std::vector<Indices> wrong(table.classes);
  std::vector<Indices> others(table.classes);
  std::vector<double> sureness(table.samples());
  for (Index i = 0; i < table.samples(); ++i) {
    const int shown = shown_class(table, i);
    const int label = labels[i] == unlabelled ? shown : labels[i];
    const bool is_wrong = table.call(i) != no_call && shown != label;
    sureness[i] = (is_wrong ? -1 : 1) * std::exp(table.of(i)[shown]);
    (is_wrong ? wrong : others)[label].push_back(i);
  }
  for (auto* groups : {&wrong, &others}) {
    for (Indices& group : *groups)
      std::ranges::stable_sort(group, {}, [&](Index i) { return sureness[i]; });
  }
  // Room is kept for the others, so that a class without a wrong call appears too.
  const Index reserved = std::ssize(in_turn(others, most_samples_listed / 10));
  Indices listed = in_turn(wrong, most_samples_listed - reserved);
  listed = concatenated(listed, in_turn(others, most_samples_listed - std::ssize(listed)));
  std::ranges::stable_sort(listed, {}, [&](Index i) { return sureness[i]; });
  return listed;
}

void list_calls(Record& record, const PredictionTable& table, const Cohort& cohort,
                const Names& given) {
  const std::vector<int> labels = cohort.outcome.labels.empty()
                                      ? std::vector(table.samples(), unlabelled)
                                      : cohort.outcome.labels;
  Table& listed =
      record.table("predictions", concatenated({"sample", "predicted", "probability"},
                                               given.empty() ? Names() : Names{"label", "call"}));
  for (const Index i : calls_by_interest(table, labels)) {
    const int call = table.call(i);
    std::vector<Cell> row{cohort.sample_name(i),
                          call == no_call ? "" : cohort.outcome.classes[call],
                          std::exp(table.of(i)[shown_class(table, i)])};
    if (!given.empty()) row.insert(row.end(), {given[i], verdict_on(call, labels[i])});
    listed.add_row(row);
  }
  if (table.samples() <= most_samples_listed) return;
  const Index wrong = wrong_calls(table, cohort);
  note_cut(record, "predictions", table.samples(),
           wrong == 0 ? "They are each class's least sure calls."
                      : fmt::format("They are each class's wrong calls, of which there are {} in "
                                    "all, and then its least sure.",
                                    wrong));
}

void count_calls(Record& record, const PredictionTable& table, const Cohort& cohort) {
  Indices counts(table.classes);
  for (Index i = 0; i < table.samples(); ++i) {
    if (table.call(i) != no_call) ++counts[table.call(i)];
  }
  for (int c = 0; c < table.classes; ++c)
    record.table("calls", {"predicted", "samples"}).add(cohort.outcome.classes[c], counts[c]);
}

// It is above 0 for an early event.
double deviance_residual(double martingale, int event) {
  constexpr double rounding = 1e-16;
  const double half = -martingale - (event == 1 ? std::log(std::max(1 - martingale, rounding)) : 0);
  return std::copysign(std::sqrt(2 * std::max(half, 0.0)), martingale);
}

// NaN for a sample without an outcome.
std::vector<double> residuals_of(const std::vector<double>& predicted, const Outcome& outcome) {
  std::vector<double> residuals(predicted.size(), NAN);
  const Indices known = outcome.known();
  if (outcome.kind == OutcomeKind::survival) {
    const std::vector<double> own =
        martingale_residuals(outcome.subset(known), pick(predicted, known));
    for (Index k = 0; k < std::ssize(known); ++k)
      residuals[known[k]] = deviance_residual(own[k], outcome.events[known[k]]);
  } else {
    for (const Index i : known) residuals[i] = outcome.responses[i] - predicted[i];
  }
  return residuals;
}

// The largest residuals first where there are outcomes. Otherwise the highest predictions first, at
// even steps down to the lowest.
void list_values(Record& record, const PredictionColumns& columns,
                 const PredictionTable& predictions, const PredictionTable& survival) {
  const Outcome& outcome = columns.cohort.outcome;
  const bool has_truth = outcome.size() > 0;
  const Index count = predictions.samples();
  const std::vector<double> residuals =
      has_truth ? residuals_of(predictions.values, outcome) : std::vector<double>();
  Indices order = sequence(count);
  std::ranges::stable_sort(order, {}, [&](Index i) {
    if (!has_truth) return -predictions.values[i];
    return std::isnan(residuals[i]) ? 1 : -std::abs(residuals[i]);
  });
  Names header = columns.header();
  if (has_truth) {
    header = concatenated(header, columns.truth_header());
    header.emplace_back(outcome.kind == OutcomeKind::survival ? "deviance_residual" : "residual");
  }
  Table& listed = record.table("predictions", header);
  for (const Index i : has_truth ? first_of(order, most_samples_listed)
                                 : pick(order, spread_over(count, most_samples_listed))) {
    std::vector<Cell> row = columns.row(i, predictions, survival);
    if (has_truth) row = concatenated(row, concatenated(columns.truth_row(i), {residuals[i]}));
    listed.add_row(row);
  }
  if (count > most_samples_listed)
    note_cut(record, "predictions", count,
             has_truth ? "They are those with the largest errors."
                       : "They are evenly spread, from the highest prediction down.");
}

}  // namespace

Index wrong_calls(const PredictionTable& table, const Cohort& cohort) {
  return std::ranges::count_if(cohort.outcome.known(), [&](Index i) {
    return table.call(i) != no_call && table.call(i) != cohort.outcome.labels[i];
  });
}

void list_predictions(Record& record, const PredictionColumns& columns,
                      const PredictionTable& predictions, const PredictionTable& survival,
                      const Names& labels) {
  if (columns.cohort.outcome.kind == OutcomeKind::classes) {
    list_calls(record, predictions, columns.cohort, labels);
  } else {
    list_values(record, columns, predictions, survival);
  }
}

void list_samples(Record& record, const PredictionColumns& columns, const PredictResult& result,
                  const Names& labels) {
  list_predictions(record, columns, result.predictions, result.survival, labels);
  if (result.predictions.classes > 2) count_calls(record, result.predictions, columns.cohort);
  if (result.assessment && result.assessment->risk_groups)
    list_horizons(record, record.summary.results[0].method, *result.assessment->risk_groups,
                  columns.horizons);
}

}  // namespace cosift
