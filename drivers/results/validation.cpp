#include "drivers/results/validation.h"

#include <string>

#include "drivers/results/assessment.h"
#include "drivers/results/atypical.h"
#include "drivers/results/cuts.h"

namespace cosift {

ValidationWriter::ValidationWriter(Record& record, const Cohort& cohort,
                                   const std::vector<double>& horizons)
    : record_(record),
      cohort_(cohort),
      columns_{cohort, horizons, cohort.outcome.class_count() > 2},
      predictions_(record.folder.file("predictions.tsv"),
                   concatenated(concatenated(columns_.header(), {"method", "repeat", "fold"}),
                                columns_.truth_header())),
      features_(
          record.table("features", {"method", "feature", "frequency", "mean_weight", "class"})) {}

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
}

void ValidationWriter::add_predictions(const std::string& method, Index number,
                                       const OutOfFold& repeat) {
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
  for (const FeatureUse& use : validation.features) {
    const std::string name = cohort_.gene_name(use.feature);
    features_.add(method, name, use.frequency, use.mean_weight, cohort_.class_name(use.target));
    if (use.frequency >= 0.5) chosen.add(method, "", name, use.mean_weight);
  }
  for (const FeatureUse& use : validation.leaders) {
    record_.table("frequencies", {"method", "class", "feature", "frequency", "direction"})
        .add(method, cohort_.class_name(use.target), cohort_.gene_name(use.feature), use.frequency,
             use.mean_weight > 0 ? "raises" : "lowers");
  }
}

void ValidationWriter::finish() {
  predictions_.finish();
  features_.write_tsv(record_.folder.file("features.tsv"));
}

}  // namespace cosift
