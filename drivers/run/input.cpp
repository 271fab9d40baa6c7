#include "drivers/run/input.h"

#include <fmt/format.h>

#include <cstdint>
#include <vector>

namespace cosift {

InputFile open_input(const Context& context, ReadOptions options) {
  const Arguments& arguments = context.arguments;
  options.layer = arguments.text_or_empty("layer");
  options.matrix = arguments.text_or_empty("matrix");
  if (arguments.has("samples-in"))
    options.samples_in = arguments.choice<SamplesIn>("samples-in", {"rows", "columns"});
  options.annotations = arguments.list("annotation");
  options.measured = arguments.list("measured");
  for (const char* option : {"label", "group-column", "fold-column", "weight-column"}) {
    if (arguments.has(option)) options.sample_columns.push_back(arguments.text(option));
  }
  options.sample_columns = concatenated(options.sample_columns, arguments.list("covariates"));
  options.progress = context.console.begin("opening");
  InputFile file(context.comm, arguments.text("DATA"),
                 {options, arguments.text_or_empty("samples"), arguments.text_or_empty("id-column"),
                  arguments.text_or_empty("feature-column")});
  tell(context.console, {}, file.source().warnings);
  return file;
}

void tell(Console& console, const Names& notes, const Names& warnings) {
  for (const std::string& note : notes) console.note(note);
  for (const std::string& warning : warnings) console.warn(warning);
}

GeneOptions gene_options(const Arguments& arguments) {
  return {arguments.text_or_empty("feature-map"), arguments.text_or_empty("features"),
          arguments.choice<Duplicates>("duplicates", duplicates_names)};
}

Names input_files(const Arguments& arguments) {
  Names files;
  for (const char* name :
       {"DATA", "samples", "features", "feature-map", "GENES", "background", "config"}) {
    if (arguments.has(name)) files.push_back(arguments.text(name));
  }
  return files;
}

Labels chosen_labels(const Arguments& arguments, const InputFile& file) {
  enum class LabelCase : std::uint8_t { refuse, merge, keep };
  const auto rule = arguments.choice<LabelCase>("label-case", {"refuse", "merge", "keep"});
  Labels labels = Labels::from_values(file.column(arguments.text("label")));
  if (rule == LabelCase::merge) labels = labels.merged();
  const std::vector<Names> respellings = labels.respellings();
  if (arguments.has("classes"))
    labels = labels.restricted_to(arguments.list("classes"), "--classes");
  for (const Names& names : respellings) {
    if (rule == LabelCase::keep || !find_class(labels.classes, names[0])) continue;
    throw input_error(
        "column '{}' has the labels {}, which differ only in letter case or spelling. Add "
        "--label-case merge if they are one class, or --label-case keep if not.",
        arguments.text("label"), list_names(names));
  }
  return labels;
}

std::string describe_classes(const Labels& labels) {
  const Indices sizes = labels.class_sizes();
  Names parts;
  for (std::size_t c = 0; c < sizes.size(); ++c)
    parts.push_back(fmt::format("{} ({})", labels.classes[c], sizes[c]));
  return list_names(parts, 20);
}

}  // namespace cosift
