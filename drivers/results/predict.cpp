#include <cmath>

#include "drivers/results/predictions.h"
#include "drivers/results/views.h"
#include "drivers/run/input.h"

namespace cosift {
namespace {

void write_predictions(Record& record, const ClassTable& table, const Cohort& cohort,
                       const Names& labels) {
  constexpr Index most_in_report = 1000;
  const Names& classes = cohort.classes;
  TsvWriter out(record.folder.file("predictions.tsv"),
                prediction_header(classes, labels.empty() ? Names{} : Names{"label"}));
  for (Index i = 0; i < table.samples(); ++i) {
    const std::string sample = cohort.sample_name(i);
    add_prediction(out, sample, classes, table, i);
    if (!labels.empty()) out.add(labels[i]);
    out.end_row();
    if (table.samples() > most_in_report) continue;
    record.table("predictions", {"sample", "predicted", "probability", "label"})
        .add(sample, classes[table.best(i)], std::exp(table.of(i)[table.best(i)]),
             labels.empty() ? "" : labels[i]);
  }
  out.finish();
}

std::string describe_calls(const ClassTable& table, const Cohort& cohort) {
  Labels predicted{cohort.classes, {}};
  for (Index i = 0; i < table.samples(); ++i) predicted.codes.push_back(table.best(i));
  return fmt::format(
      "Predicted {}: {}.{}", counted(table.samples(), "sample"), describe_classes(predicted),
      table.classes == 2 ? " The positive class is " + cohort.classes[cohort.positive] + "." : "");
}

}  // namespace

void write_predict(Record& record, const PredictResult& result, const Cohort& cohort,
                   const StoredModel& stored, const Names& labels) {
  ResultEntry& entry = record.summary.results.emplace_back(ResultEntry{
      stored.method, Fields::of(Json::parse(stored.params, nullptr, /*allow_exceptions=*/false))});
  if (result.assessment) entry.metrics = result.assessment->metrics;
  entry.metrics["selected"] = real(stored.features.size());
  std::string sentence = describe_calls(result.predictions, cohort);
  if (result.assessment) {
    record_assessment(record, entry, *result.assessment, result.predictions, cohort);
    record.console.say(metrics_table({{entry.method, entry.metrics}}));
    sentence += fmt::format(" The model had {}.", describe(*result.assessment));
  }
  record.conclude(sentence);
  write_predictions(record, result.predictions, cohort, labels);
}

}  // namespace cosift
