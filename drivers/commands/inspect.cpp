#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/commands/input_options.h"
#include "drivers/commands/options.h"
#include "drivers/run/wording.h"
#include "io/output/json.h"

namespace cosift {
namespace {

// What the chosen outcome comes to, for the terminal and as JSON.
struct OutcomeFacts {
  std::vector<Names> rows = {};
  Json json = Json::object();
  Names notes = {};
};

OutcomeFacts facts_of(const Labels& labels) {
  const Index lacking = std::ranges::count(labels.codes, unlabelled);
  return {{{"classes", describe_classes(labels)}, {"unlabelled", counted(lacking, "sample")}},
          {{"classes", class_sizes_json(labels)}, {"unlabelled", lacking}}};
}

OutcomeFacts facts_of(const SampleOutcomes& outcomes) {
  const Outcome& outcome = outcomes.outcome;
  const OutcomeKind kind = outcome.kind;
  const Index lacking = outcome.size() - std::ssize(outcome.known());
  OutcomeFacts facts{
      {{outcome_name(kind), describe_values(outcome)}, {"no outcome", counted(lacking, "sample")}},
      {{"outcome", outcome_name(kind)}, {"unlabelled", lacking}},
      outcomes.notes};
  if (kind == OutcomeKind::survival)
    facts.json.update({{"events", outcome.event_count()}, {"event_value", outcomes.event_value}});
  if (const auto known = pick(outcome.measurements(), outcome.known()); !known.empty())
    facts.json["range"] = {std::ranges::min(known), std::ranges::max(known)};
  return facts;
}

Names notes_on(const Source& source, const OutcomeFacts& facts) {
  Names notes = concatenated(source.notes, facts.notes);
  for (std::string& note : notes) note = in_command_words(note);
  return notes;
}

std::string as_json(const InputFile& file, ValueCounts counts, const OutcomeFacts& facts) {
  const Source& source = file.source();
  Json json{{"format", file.format()},       {"samples", source.samples()},
            {"features", source.features()}, {"missing", counts.missing},
            {"constant", counts.constant},   {"columns", names_of(source.sample_columns)}};
  if (const Names notes = notes_on(source, facts); !notes.empty()) json["notes"] = notes;
  json.update(facts.json);
  return json_text(json) + "\n";
}

std::string as_text(const InputFile& file, ValueCounts counts, const OutcomeFacts& facts) {
  const Source& source = file.source();
  std::vector<Names> rows{
      {"format", file.format()},
      {"samples", fmt::format("{}: {}", source.samples(), list_names(file.sample_names(), 3))},
      {"genes", fmt::format("{}: {}", source.features(), list_names(file.feature_names(), 3))},
      {"missing", counted(counts.missing, "value")},
      {"constant", counted(counts.constant, "gene")},
      {"columns", list_names(names_of(source.sample_columns), 100)}};
  rows = concatenated(rows, facts.rows);
  for (const std::string& note : notes_on(source, facts)) rows.push_back({"note", note});
  return fmt::format("{}\n{}\n", file.path(), aligned_table(rows, 2));
}

void execute_inspect(const Context& context) {
  const Arguments& arguments = context.arguments;
  const OutcomeColumns columns = outcome_columns(arguments);
  // Its notes would spoil the JSON.
  Console console(context.comm.is_root(), /*quiet=*/true);
  const InputFile file =
      open_subset({context.comm, arguments.has("json") ? console : context.console},
                  data_options(arguments), subset_options(arguments));
  OutcomeFacts facts;
  context.comm.on_root([&] {
    if (arguments.has("label")) facts = facts_of(chosen_labels(label_options(arguments), file));
    if (columns.kind() == OutcomeKind::classes) return;
    const SampleOutcomes outcomes = read_outcomes(file, columns, "a run would leave out");
    context.console.tell({}, outcomes.warnings);
    facts = facts_of(outcomes);
  });
  const ValueCounts counts =
      count_values(context.comm, file.source(), context.console.begin("reading"));
  context.comm.on_root([&] {
    context.console.answer((arguments.has("json") ? as_json : as_text)(file, counts, facts));
  });
}

}  // namespace

Command inspect_command() {
  return {{"inspect",
           {"DATA"},
           options::join({{{"label", "COLUMN", "Count the classes of this annotation"},
                           {"json", "", "Print JSON"}},
                          options::outcomes(),
                          options::input(),
                          options::subset(),
                          options::general()})},
          "Show what cosift reads from a file",
          "Gives the shape, the missing values, the constant genes and the sample annotations.",
          {"cosift inspect cohort.h5ad", "cosift inspect cohort.h5ad --label diagnosis --json"},
          execute_inspect};
}

}  // namespace cosift
