#include "drivers/commands/input_options.h"

namespace cosift {

OutcomeColumns outcome_columns(const Arguments& arguments) {
  OutcomeColumns columns{arguments.text_or_empty("time"), arguments.text_or_empty("event"),
                         arguments.text_or_empty("event-value"),
                         arguments.text_or_empty("response")};
  const bool is_survival =
      arguments.has("time") || arguments.has("event") || arguments.has("event-value");
  if (int{arguments.has("label")} + int{is_survival} + int{arguments.has("response")} > 1)
    throw input_error("give one outcome: --label, or --time with --event, or --response.");
  if (is_survival && (columns.time.empty() || columns.event.empty())) {
    throw input_error(
        "survival needs both --time, the length of follow-up, and --event, whether it ended in the "
        "event. Add --{}.",
        columns.time.empty() ? "time" : "event");
  }
  return columns;
}

GeneOptions gene_options(const Arguments& arguments) {
  return {arguments.text_or_empty("feature-map"), arguments.text_or_empty("features"),
          arguments.choice<Duplicates>("duplicates", duplicates_names)};
}

CohortOptions cohort_options(const Arguments& arguments, CohortOptions::LabelUse use) {
  return {.data = data_options(arguments),
          .use = use,
          .labels = label_options(arguments),
          .outcome = outcome_columns(arguments),
          .positive = arguments.text_or_empty("positive"),
          .group_column = arguments.text_or_empty("group-column"),
          .fold_column = arguments.text_or_empty("fold-column"),
          .weight_column = arguments.text_or_empty("weight-column"),
          .covariates = arguments.list("covariates"),
          .categorical = arguments.list("categorical"),
          .genes = gene_options(arguments),
          .transform = arguments.choice<Transform>("transform", transform_names),
          .allow_missing = arguments.text_or_empty("impute") == "mean"};
}

Destination destination_of(const Arguments& arguments, const Names& more_inputs) {
  Names inputs;
  for (const char* name :
       {"DATA", "samples", "features", "feature-map", "GENES", "background", "config"}) {
    if (arguments.has(name)) inputs.push_back(arguments.text(name));
  }
  return {arguments.text("output"), concatenated(inputs, more_inputs), arguments.has("force"),
          arguments.has("resume")};
}

}  // namespace cosift
