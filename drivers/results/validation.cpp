#include "drivers/results/validation.h"

#include <nlohmann/json.hpp>

#include <string>

#include "drivers/results/gene_profile.h"
#include "drivers/results/predictions.h"

namespace cosift {

ValidationWriter::ValidationWriter(Study& study, const FoldPlan& plan, ResultFolder& folder)
    : study_(study),
      plan_(plan),
      folder_(folder),
      predictions_(
          folder.file("predictions.tsv"),
          prediction_header(study.cohort().classes(), {"method", "repeat", "fold", "label"})),
      features_(study.record().table("features",
                                     {"method", "feature", "frequency", "mean_weight", "class"})) {}

void ValidationWriter::add(Json& result, std::span<const Repeat> repeats,
                           const CvSummary& summary) {
  constexpr Index genes_drawn = 50;
  const Cohort& cohort = study_.cohort();
  RunRecord& record = study_.record();
  const Labels labels = cohort.labels();
  const std::string method = result["method"];
  result["repeats"] = summary.by_repeat;
  Index number = 0;
  for (const Repeat& repeat : repeats) {
    const ClassTable out_of_fold = repeat.out_of_fold();
    if (++number == 1)
      record_scores(record, result, summary.scores, summary.confusion, out_of_fold, labels,
                    cohort.positive(), cohort.clinical().groups);
    for (Index i = 0; i < cohort.samples(); ++i) {
      add_prediction(predictions_, cohort.sample_name(i), labels.classes, out_of_fold, i);
      predictions_.add(method)
          .add(number)
          .add(plan_.fold_name(repeat.fold_of[i]))
          .add(labels.classes[labels.codes[i]])
          .end_row();
    }
  }
  const bool is_first = features_.rows().empty();
  Table& chosen = chosen_genes(record, method);
  for (const FeatureUse& use : summary.features) {
    const std::string& name = cohort.genes().names[use.feature];
    features_.add(method, name, use.frequency, use.mean_weight, labels.classes[use.target]);
    if (use.frequency >= 0.5) chosen.add(method, "", name, use.mean_weight);
    if (is_first && std::ssize(features_.rows()) <= genes_drawn) {
      record.table("frequencies", {"feature", "frequency", "direction"})
          .add(name, use.frequency, use.mean_weight > 0 ? "raises" : "lowers");
    }
  }
}

void ValidationWriter::finish() {
  predictions_.finish();
  features_.write_tsv(folder_.file("features.tsv"));
}

CvSummary summarise(const Cohort& cohort, std::span<const Repeat> repeats) {
  return summarise(repeats, cohort.clinical().labels, cohort.positive(),
                   std::ssize(cohort.genes().distinct_columns()));
}

}  // namespace cosift
