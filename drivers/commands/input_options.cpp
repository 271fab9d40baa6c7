#include "drivers/commands/input_options.h"

#include <filesystem>

#include "drivers/commands/resource_options.h"

namespace cosift {
namespace {

// COLUMN=A,B, each time that the option is given.
std::vector<Condition> conditions_of(const Arguments& arguments, const std::string& option,
                                     bool needs_values) {
  std::vector<Condition> conditions;
  for (const std::string& text : arguments.all(option)) {
    const auto cut = text.find('=');
    const bool has_values = cut != std::string::npos;
    Condition condition{std::string(trim(text.substr(0, cut)))};
    if (has_values) condition.values = comma_list(text.substr(cut + 1));
    if (condition.column.empty() ||
        condition.column.find_last_of("!<>") == condition.column.size() - 1 ||
        (condition.values.empty() && (has_values || needs_values))) {
      throw input_error("⟦{}⟧ takes COLUMN=A,B: a column and the values to keep, not '{}'.", option,
                        text);
    }
    conditions.push_back(condition);
  }
  return conditions;
}

std::string fold_column_of(const Arguments& arguments) {
  if (arguments.text_or_empty("folds") != "study" || arguments.has("fold-column"))
    return arguments.text_or_empty("fold-column");
  if (!arguments.has("study-column"))
    throw input_error(
        "⟦folds=study⟧ leaves out each study in turn. Add ⟦study-column⟧, which names them.");
  return arguments.text("study-column");
}

}  // namespace

OutcomeColumns outcome_columns(const Arguments& arguments) {
  OutcomeColumns columns{arguments.text_or_empty("time"), arguments.text_or_empty("event"),
                         arguments.text_or_empty("event-value"),
                         arguments.text_or_empty("response")};
  const bool is_survival =
      arguments.has("time") || arguments.has("event") || arguments.has("event-value");
  if (int{arguments.has("label")} + int{is_survival} + int{arguments.has("response")} > 1)
    throw input_error("give one outcome: ⟦label⟧, or ⟦time⟧ with ⟦event⟧, or ⟦response⟧.");
  if (is_survival && (columns.time.empty() || columns.event.empty())) {
    throw input_error(
        "survival needs both ⟦time⟧, the length of follow-up, and ⟦event⟧, whether it ended in the "
        "event. Add ⟦{}⟧.",
        columns.time.empty() ? "time" : "event");
  }
  return columns;
}

SubsetOptions subset_options(const Arguments& arguments, Names covariates) {
  covariates = concatenated(covariates, arguments.list("covariates"));
  covariates =
      concatenated(covariates, concatenated(arguments.all("strata"), arguments.all("offset")));
  if (arguments.has("complete-cases") && covariates.empty())
    throw input_error(
        "⟦complete-cases⟧ leaves out samples that lack a covariate, and the model has none. Add "
        "⟦covariates⟧ when it is fitted, or leave this out.");
  return {conditions_of(arguments, "where", /*needs_values=*/true),
          conditions_of(arguments, "genes-where", /*needs_values=*/false),
          arguments.has("complete-cases") ? covariates : Names(),
          arguments.text_or_empty("pseudobulk") == "none" ? Names() : arguments.list("pseudobulk"),
          !arguments.is_given("pseudobulk"),
          resources_of(arguments).memory};
}

GeneOptions gene_options(const Arguments& arguments) {
  return {arguments.text_or_empty("feature-map"),
          arguments.text_or_empty("features"),
          arguments.choice<Duplicates>("duplicates", duplicates_names),
          conditions_of(arguments, "genes-where", /*needs_values=*/false),
          arguments.text_or_empty("shared-with"),
          nullptr,
          {},
          arguments.text_or_empty("exclude"),
          arguments.list("include"),
          arguments.text_or_empty("penalty-factor")};
}

CohortOptions cohort_options(const Arguments& arguments, CohortOptions::LabelUse use) {
  return {.data = data_options(arguments, {.spool_folder = spool_folder_of(arguments)}),
          .use = use,
          .labels = label_options(arguments),
          .outcome = outcome_columns(arguments),
          .positive = arguments.text_or_empty("positive"),
          .group_column = arguments.text_or_empty("group-column"),
          .fold_column = fold_column_of(arguments),
          .weight_column = arguments.text_or_empty("weight-column"),
          .covariates = arguments.list("covariates"),
          .categorical = arguments.list("categorical"),
          .genes = gene_options(arguments),
          .transform = arguments.choice<Transform>("transform", transform_names),
          .allow_missing = arguments.text_or_empty("impute") == "mean",
          .subset = subset_options(arguments),
          .checks = arguments.choice<int>("checks", {"all", "none"}) == 0,
          .independent = arguments.has("independent"),
          .strata_column = arguments.text_or_empty("strata"),
          .study_column = arguments.text_or_empty("study-column"),
          .offset_column = arguments.text_or_empty("offset")};
}

Destination destination_of(const Arguments& arguments, const Names& more_inputs) {
  Names inputs;
  for (const char* name : {"DATA", "samples", "features", "feature-map", "shared-with",
                           "penalty-factor", "GENES", "background", "config"}) {
    inputs = concatenated(inputs, arguments.all(name));
  }
  if (std::error_code ignored;
      std::filesystem::is_regular_file(arguments.text_or_empty("include"), ignored))
    inputs.push_back(arguments.text("include"));
  return {arguments.text("output"), concatenated(inputs, more_inputs), arguments.has("force"),
          arguments.has("resume")};
}

}  // namespace cosift
