#include "drivers/commands/input_options.h"

#include <utility>

namespace cosift {

DataOptions data_options(const Arguments& arguments, ReadOptions hints) {
  ReadOptions read = std::move(hints);
  read.layer = arguments.text_or_empty("layer");
  read.matrix = arguments.text_or_empty("matrix");
  if (arguments.has("samples-in"))
    read.samples_in = arguments.choice<SamplesIn>("samples-in", {"rows", "columns"});
  read.annotations = arguments.list("annotation");
  read.measured = arguments.list("measured");
  for (const char* option : {"label", "group-column", "fold-column", "weight-column"}) {
    if (arguments.has(option)) read.sample_columns.push_back(arguments.text(option));
  }
  read.sample_columns = concatenated(read.sample_columns, arguments.list("covariates"));
  return {arguments.text("DATA"),
          {read, arguments.text_or_empty("samples"), arguments.text_or_empty("id-column"),
           arguments.text_or_empty("feature-column")}};
}

LabelOptions label_options(const Arguments& arguments) {
  LabelOptions options{arguments.text_or_empty("label"), arguments.list("classes")};
  if (arguments.has("label"))
    options.letter_case =
        arguments.choice<LabelOptions::Case>("label-case", {"refuse", "merge", "keep"});
  return options;
}

GeneOptions gene_options(const Arguments& arguments) {
  return {arguments.text_or_empty("feature-map"), arguments.text_or_empty("features"),
          arguments.choice<Duplicates>("duplicates", duplicates_names)};
}

CohortOptions cohort_options(const Arguments& arguments, CohortOptions::LabelUse use) {
  return {.data = data_options(arguments),
          .use = use,
          .labels = label_options(arguments),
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
