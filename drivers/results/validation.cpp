#include "drivers/results/validation.h"

#include <fmt/ranges.h>

#include <cmath>
#include <string>

#include "drivers/results/assessment.h"
#include "drivers/results/atypical.h"
#include "drivers/results/cuts.h"
#include "drivers/results/outcome_charts.h"
#include "drivers/results/sample_list.h"

namespace cosift {
namespace {

Names tally_header(const Cohort& cohort) {
  return concatenated(
      {"method", "feature", "frequency", "mean_weight", "class", "mean_std_weight", "leading"},
      cohort.outcome.class_count() > 2 ? Names{"raises", "lowers"} : Names());
}

std::string classes_pulled(const FeatureUse& use, int sign, const Cohort& cohort) {
  Names names;
  for (const FeatureUse::Pull& pull : use.pulls) {
    if (pull.sign == sign) names.push_back(cohort.class_name(pull.target));
  }
  return fmt::format("{}", fmt::join(names, "; "));
}

}  // namespace

ValidationWriter::ValidationWriter(Record& record, const Cohort& cohort,
                                   const std::vector<double>& horizons)
    : record_(record),
      cohort_(cohort),
      columns_{cohort, horizons, cohort.outcome.class_count() > 2},
      predictions_(record.folder.file("predictions.tsv"),
                   concatenated(concatenated(columns_.header(), {"method", "repeat", "fold"}),
                                columns_.truth_header())),
      features_(record.table("features", tally_header(cohort))) {}

void ValidationWriter::add(ResultEntry& entry, const Validation& validation) {
  entry.details["repeats"] = each(validation.repeats, &OutOfFold::metrics);
  record_assessment(record_, entry, validation.assessment, validation.repeats[0].predictions,
                    cohort_);
  if (const Index repeats = std::ssize(validation.repeats); repeats > 1) {
    for (const char* table :
         {"roc", "precision_recall", "calibration", "kaplan_meier", "predicted_observed"})
      note_cut(record_, table, 0,
               fmt::format("It is of the first of {} repeats; predictions.tsv has all.", repeats));
  }
  if (!validation.features.empty())
    record_atypical(record_, entry, validation.repeats[0].predictions, cohort_,
                    fmt::format(" held out from {}{}", entry.method,
                                validation.repeats.size() > 1 ? " in the first repeat" : ""));
  Index number = 0;
  for (const OutOfFold& repeat : validation.repeats)
    add_predictions(entry.method, ++number, repeat);
  add_features(entry.method, validation);
  if (const auto& groups = validation.assessment.risk_groups)
    list_horizons(record_, entry.method, *groups, columns_.horizons);
}

void ValidationWriter::list_samples_of(const std::string& method, const Validation& validation) {
  const OutOfFold& first = validation.repeats[0];
  if (rows_ > cohort_.samples)
    note_cut(record_, "predictions", rows_,
             fmt::format("They are the held-out predictions of {}{}.", method,
                         validation.repeats.size() > 1 ? " in the first repeat" : ""));
  Names labels;
  for (const int label : cohort_.outcome.labels) {
    if (cohort_.outcome.kind == OutcomeKind::classes)
      labels.push_back(label == unlabelled ? "" : cohort_.outcome.classes[label]);
  }
  list_predictions(record_, columns_, first.predictions, first.survival, labels);
}

void ValidationWriter::add_predictions(const std::string& method, Index number,
                                       const OutOfFold& repeat) {
  rows_ += cohort_.samples;
  for (Index i = 0; i < cohort_.samples; ++i) {
    const int fold = repeat.fold_of[i];
    add_cells(predictions_, columns_.row(i, repeat.predictions, repeat.survival))
        .add(method)
        .add(number)
        .add(cohort_.fold_names.empty() ? std::to_string(fold + 1) : cohort_.fold_names[fold]);
    add_cells(predictions_, columns_.truth_row(i)).end_row();
  }
}

void ValidationWriter::add_features(const std::string& method, const Validation& validation) {
  Table& chosen = record_.chosen_genes(method);
  const bool has_many = cohort_.outcome.class_count() > 2;
  for (const FeatureUse& use : validation.features) {
    const std::string name = cohort_.gene_name(use.feature);
    std::vector<Cell> row{method,
                          name,
                          use.frequency,
                          use.mean_weight,
                          cohort_.class_name(use.target),
                          use.mean_std_weight,
                          use.leading};
    if (has_many)
      row.insert(row.end(), {classes_pulled(use, 1, cohort_), classes_pulled(use, -1, cohort_)});
    features_.add_row(row);
    // Weights for different classes make no list of raised or lowered genes.
    if (use.frequency >= 0.5) chosen.add(method, "", name, has_many ? NAN : use.mean_weight);
  }
  for (const FeatureUse& use : validation.leaders) {
    record_
        .table("frequencies", {"method", "class", "feature", "frequency", "direction",
                               "mean_std_weight", "leading"})
        .add(method, cohort_.class_name(use.target), cohort_.gene_name(use.feature), use.frequency,
             use.mean_std_weight > 0 ? "raises" : "lowers", use.mean_std_weight, use.leading);
  }
}

void ValidationWriter::finish() {
  predictions_.finish();
  features_.write_tsv(record_.folder.file("features.tsv"));
}

}  // namespace cosift
