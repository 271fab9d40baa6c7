#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/commands/input_options.h"
#include "drivers/commands/options.h"
#include "io/output/json.h"

namespace cosift {
namespace {

Index unlabelled_count(const Labels& labels) {
  return std::ranges::count(labels.codes, Labels::none);
}

std::string as_json(const InputFile& file, ValueCounts counts,
                    const std::optional<Labels>& labels) {
  const Source& source = file.source();
  Json json{{"format", file.format()},       {"samples", source.samples()},
            {"features", source.features()}, {"missing", counts.missing},
            {"constant", counts.constant},   {"columns", names_of(source.sample_columns)}};
  if (!source.notes.empty()) json["notes"] = source.notes;
  if (labels) {
    json["classes"] = class_sizes_json(*labels);
    json["unlabelled"] = unlabelled_count(*labels);
  }
  return json_text(json) + "\n";
}

std::string as_text(const InputFile& file, ValueCounts counts,
                    const std::optional<Labels>& labels) {
  const Source& source = file.source();
  std::vector<Names> rows{
      {"format", file.format()},
      {"samples", fmt::format("{}: {}", source.samples(), list_names(file.sample_names(), 3))},
      {"genes", fmt::format("{}: {}", source.features(), list_names(file.feature_names(), 3))},
      {"missing", counted(counts.missing, "value")},
      {"constant", counted(counts.constant, "gene")},
      {"columns", list_names(names_of(source.sample_columns), 100)}};
  if (labels) {
    rows.push_back({"classes", describe_classes(*labels)});
    rows.push_back({"unlabelled", counted(unlabelled_count(*labels), "sample")});
  }
  for (const std::string& note : source.notes) rows.push_back({"note", note});
  return fmt::format("{}\n{}\n", file.path(), aligned_table(rows, 2));
}

void run(const Context& context) {
  const InputFile file = open_input(context, data_options(context.arguments));
  std::optional<Labels> labels;
  context.comm.on_root([&] {
    if (context.arguments.has("label"))
      labels = chosen_labels(label_options(context.arguments), file);
  });
  const ValueCounts counts =
      count_values(context.comm, file.source(), context.console.begin("reading"));
  context.comm.on_root([&] {
    context.console.answer(
        (context.arguments.has("json") ? as_json : as_text)(file, counts, labels));
  });
}

}  // namespace

Command inspect_command() {
  return {{"inspect",
           {"DATA"},
           options::join({{{"label", "COLUMN", "Count the classes of this annotation"},
                           {"json", "", "Print JSON"}},
                          options::input(),
                          options::general()})},
          "Show what cosift reads from a file",
          "Gives the shape, the missing values, the constant genes and the sample annotations.",
          {"cosift inspect cohort.h5ad", "cosift inspect cohort.h5ad --label diagnosis --json"},
          run};
}

}  // namespace cosift
