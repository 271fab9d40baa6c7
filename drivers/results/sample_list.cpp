#include "drivers/results/sample_list.h"

#include <algorithm>
#include <cmath>

#include "drivers/results/cuts.h"
#include "engine/evaluate/even_choice.h"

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

// Wrong calls, the surest first, then the others from the least sure. Classes take turns.
Indices calls_by_interest(const PredictionTable& table, const std::vector<int>& labels) {
  std::vector<Indices> wrong(table.classes);
  std::vector<Indices> others(table.classes);
  std::vector<double> sureness(table.samples());
  for (Index i = 0; i < table.samples(); ++i) {
    const int shown = shown_class(table, i);
    const int label = labels[i] == unlabelled ? shown : labels[i];
    const bool is_wrong = table.call(i) != no_call && shown != label;
    sureness[i] = is_wrong ? -table.of(i)[shown] : table.of(i)[shown];
    (is_wrong ? wrong : others)[label].push_back(i);
  }
  for (auto* groups : {&wrong, &others}) {
    for (Indices& group : *groups)
      std::ranges::stable_sort(group, {}, [&](Index i) { return sureness[i]; });
  }
  // Room is kept for the others, so that a class without a wrong call appears too.
  const Index reserved = std::ssize(in_turn(others, most_samples_listed / 10));
  const Indices first = in_turn(wrong, most_samples_listed - reserved);
  return concatenated(first, in_turn(others, most_samples_listed - std::ssize(first)));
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

// The largest errors first where there are responses. Otherwise the highest predictions first, at
// even steps down to the lowest.
void list_values(Record& record, const PredictionColumns& columns, const PredictResult& result) {
  const Cohort& cohort = columns.cohort;
  const bool has_truth = cohort.outcome.size() > 0;
  const bool has_errors = has_truth && cohort.outcome.kind == OutcomeKind::continuous;
  const Index count = result.predictions.samples();
  std::vector<double> interest = result.predictions.values;
  for (Index i = 0; has_errors && i < count; ++i)
    interest[i] = std::isnan(cohort.outcome.responses[i])
                      ? -1
                      : std::abs(interest[i] - cohort.outcome.responses[i]);
  Indices order = sequence(count);
  std::ranges::stable_sort(order, {}, [&](Index i) { return -interest[i]; });
  Table& listed = record.table(
      "predictions", concatenated(columns.header(), has_truth ? columns.truth_header() : Names()));
  for (const Index i : has_errors ? first_of(order, most_samples_listed)
                                  : pick(order, spread_over(count, most_samples_listed))) {
    listed.add_row(concatenated(columns.row(i, result.predictions, result.survival),
                                has_truth ? columns.truth_row(i) : std::vector<Cell>()));
  }
  if (count > most_samples_listed)
    note_cut(record, "predictions", count,
             has_errors ? "They are those with the largest errors."
                        : "They are evenly spread, from the highest prediction down.");
}

}  // namespace

Index wrong_calls(const PredictionTable& table, const Cohort& cohort) {
  return std::ranges::count_if(cohort.outcome.known(), [&](Index i) {
    return table.call(i) != no_call && table.call(i) != cohort.outcome.labels[i];
  });
}

void list_samples(Record& record, const PredictionColumns& columns, const PredictResult& result,
                  const Names& labels) {
  if (columns.cohort.outcome.kind == OutcomeKind::classes) {
    list_calls(record, result.predictions, columns.cohort, labels);
    if (result.predictions.classes > 2) count_calls(record, result.predictions, columns.cohort);
  } else {
    list_values(record, columns, result);
  }
}

}  // namespace cosift
