#include "drivers/results/assessment.h"
#include "drivers/results/atypical.h"
#include "drivers/results/figure_text.h"
#include "drivers/results/method_labels.h"
#include "drivers/results/predictions.h"
#include "drivers/results/reliability.h"
#include "drivers/results/sample_list.h"
#include "drivers/results/views.h"
#include "drivers/run/input.h"
#include "io/output/text_file.h"

namespace cosift {
namespace {

void write_predictions(Record& record, const PredictionColumns& columns,
                       const PredictResult& result, const Names& labels) {
  const Cohort& cohort = columns.cohort;
  const PredictionTable& table = result.predictions;
  const Names header =
      concatenated(columns.header(), cohort.outcome.size() == 0 ? Names() : columns.truth_header());
  TsvWriter out(record.folder.file("predictions.tsv"), header);
  for (Index i = 0; i < table.samples(); ++i) {
    std::vector<Cell> row = columns.row(i, table, result.survival);
    if (!labels.empty()) {
      row.emplace_back(labels[i]);
    } else if (cohort.outcome.size() > 0) {
      row = concatenated(std::move(row), columns.truth_row(i));
    }
    add_cells(out, row).end_row();
  }
  out.finish();
}

std::string describe_calls(const PredictionTable& table, Calling calling, const Cohort& cohort) {
  const std::string samples = counted(table.samples(), "sample");
  if (cohort.outcome.kind != OutcomeKind::classes)
    return fmt::format("Predicted the {} of {}.",
                       cohort.outcome.kind == OutcomeKind::survival ? "risk" : "response", samples);
  Labels predicted{cohort.outcome.classes, {}};
  for (Index i = 0; i < table.samples(); ++i) {
    if (table.call(i) != no_call) predicted.codes.push_back(table.call(i));
  }
  // A longer list would bury the scores. The report has it as a table.
  constexpr int most_listed = 12;
  std::string text = table.classes <= most_listed
                         ? fmt::format("Predicted {}: {}", samples, describe_classes(predicted))
                         : fmt::format("Predicted {}, in {} of the {} classes", samples,
                                       distinct(predicted.codes).size(), table.classes);
  if (calling.withholds())
    text += fmt::format(", and {} unassigned", table.samples() - std::ssize(predicted.codes));
  if (table.classes == 2)
    text += ". The positive class is " + cohort.outcome.classes[cohort.outcome.positive];
  if (calling.has_threshold())
    text += fmt::format(", from a probability of {:.3g}", calling.threshold);
  return text + ".";
}

void record_fit(Record& record, ResultEntry& entry, const CohortFit& fit, const Cohort& cohort) {
  const Json facts{{"shift", fit.shift ? Json(*fit.shift) : Json()},
                   {"filled_genes", cohort.gene_names(fit.filled)},
                   {"lost_share", fit.lost_share}};
  entry.details["shift"] = facts["shift"];
  record.summary.details.update(facts);
  if (fit.shift) {
    record.console.note(fmt::format(
        "The shift from the training samples is {:.3g} standard deviations.", *fit.shift));
  }
}

// What the model brings with it, for the methods paragraph.
Names stored_steps(const StoredModel& stored, const CohortFit& fit) {
  Names sentences;
  if (stored.transform != Transform::none)
    sentences.push_back(fmt::format("As in training, values were transformed to {}.",
                                    formula_of(stored.transform, stored.target_total)));
  if (stored.impute)
    sentences.emplace_back("Missing values were given the training samples' mean.");
  if (!fit.filled.empty())
    sentences.push_back(
        fmt::format("The training mean stood in for {} that the samples lacked or had constant.",
                    counted(std::ssize(fit.filled), "gene")));
  Names covariates = stored.needed_columns();
  std::erase(covariates, stored.sites.strata_column);
  if (!covariates.empty())
    sentences.push_back(
        fmt::format("The model has the covariates {}.", list_names(covariates, 1000)));
  if (!stored.sites.levels.empty())
    sentences.push_back(
        fmt::format("It has a baseline hazard for each level of {}.", stored.sites.strata_column));
  if (!stored.sites.studies.empty())
    sentences.emplace_back(
        "Genes were standardised within each study: by the training samples of a known one, and "
        "otherwise by its own.");
  if (stored.model.link == Link::log_hazard)
    sentences.emplace_back(
        stored.model.risk_cuts.empty()
            ? "Risk groups are the thirds of these samples."
            : "Risk groups were cut in training, at the thirds of held-out risks.");
  return sentences;
}

// The model of the covariates alone, as a second result. Returns a sentence.
std::string compare_without_genes(Record& record, const PredictResult::Comparison& alone,
                                  const Cohort& cohort) {
  const std::string method = record.summary.results[0].method;
  ResultEntry& entry = record.summary.results.emplace_back(
      ResultEntry{"covariates", {}, true, alone.assessment.metrics});
  record_assessment(record, entry, alone.assessment, alone.predictions, cohort);
  record_differences(record, entry, method, alone.differences);
  record_covariate_names(record, cohort);
  const PrimaryMetric primary = PrimaryMetric::of(cohort.outcome.kind);
  const auto main = alone.differences.find(primary.metric);
  if (main == alone.differences.end()) return "";
  const auto [difference, low, high] = main->second;
  return fmt::format(" The covariates alone had {}; the genes change the {} by {}.",
                     describe(alone.assessment), primary.words,
                     with_bounds({-difference, -high, -low}));
}

// For the samples that were predicted.
void sum_up_predicted(Record& record, ResultEntry& entry, const PredictSpec& spec,
                      const PredictResult& result, const Cohort& cohort, const Names& labels) {
  std::string sentence = describe_calls(result.predictions, spec.model.calling, cohort);
  record_atypical(record, entry, result.predictions, cohort);
  if (result.assessment) {
    record_assessment(record, entry, *result.assessment, result.predictions, cohort);
    record.console.say(metrics_table({{entry.method, entry.metrics}}));
    say_rates(record.console, entry.method, *result.assessment, cohort);
    sentence += fmt::format(" The model had {}.", describe(*result.assessment));
    if (cohort.outcome.kind == OutcomeKind::classes)
      sentence += fmt::format(" It made {}.",
                              counted(wrong_calls(result.predictions, cohort), "wrong call"));
  }
  if (result.without_genes)
    sentence += compare_without_genes(record, *result.without_genes, cohort);
  record.conclude(sentence);
  if (result.assessment) conclude_reliability(record, *result.assessment, cohort);
  list_samples(record, {cohort, spec.horizons}, result, labels);
}

}  // namespace

void write_predict(Record& record, const PredictSpec& spec, const PredictResult& result,
                   const Cohort& cohort, const StoredModel& stored, const Names& labels) {
  ResultEntry& entry = record.summary.results.emplace_back(ResultEntry{
      stored.method, Fields::of(Json::parse(stored.params, nullptr, /*allow_exceptions=*/false))});
  if (result.assessment) entry.metrics = result.assessment->metrics;
  entry.metrics["selected"] = real(stored.features.size());
  if (stored.samples > 0) record.summary.details["training_samples"] = stored.samples;
  record_fit(record, entry, result.fit, cohort);
  record.choices = stored_steps(stored, result.fit);
  const Calling calling = spec.model.calling;
  if (calling.has_threshold()) record.note_threshold(entry, calling.threshold);
  write_predictions(record, {cohort, spec.horizons, spec.model.typicality.is_learned()}, result,
                    labels);
  PredictResult shown = result;
  shown.predictions = rows_of(result.predictions, result.predicted);
  if (!spec.horizons.empty()) shown.survival = rows_of(result.survival, result.predicted);
  sum_up_predicted(record, entry, spec, shown, cohort.subset(result.predicted),
                   labels.empty() ? labels : pick(labels, result.predicted));
}

}  // namespace cosift
