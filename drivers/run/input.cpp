#include "drivers/run/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "drivers/run/in_memory.h"

namespace cosift {

DataOptions with_levels(DataOptions options, const Names& classes,
                        const std::vector<CovariateTerm>& covariates) {
  MissingMarks& missing = options.input.missing;
  for (const std::string& level : concatenated(classes, each(covariates, &CovariateTerm::level))) {
    if (!level.empty() && !find_class(missing.added, level)) missing.kept.push_back(level);
  }
  return options;
}

InputFile open_input(const Job& job, DataOptions options) {
  options.input.read.progress = job.console.begin("opening");
  options.input.read.in_memory = data_in_memory(job.memory);
  InputFile file(job.comm, options.paths, options.input);
  job.console.tell({}, file.source().warnings);
  return file;
}

Labels chosen_labels(const LabelOptions& options, const InputFile& file) {
  using Case = LabelOptions::Case;
  Labels labels = Labels::from_values(file.column(options.column));
  if (options.letter_case == Case::merge) labels = labels.merged();
  const std::vector<Names> respellings = labels.respellings();
  if (!options.classes.empty()) labels = labels.restricted_to(options.classes, "⟦classes⟧");
  for (const Names& names : respellings) {
    if (options.letter_case == Case::keep || !find_class(labels.classes, names[0])) continue;
    throw respelling_error(options.column, names);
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

std::string describe_values(const Outcome& outcome) {
  const std::vector<double> known = pick(outcome.measurements(), outcome.known());
  if (known.empty()) return "none";
  const auto [least, most] = std::ranges::minmax(known);
  std::string range = fmt::format("from {:.4g} to {:.4g}", least, most);
  if (outcome.kind != OutcomeKind::survival) return range;
  return fmt::format("{}, {} censored; times {}", counted(outcome.event_count(), "event"),
                     std::ssize(known) - outcome.event_count(), range);
}

std::string outcome_name(OutcomeKind outcome) {
  return Names{"classes", "survival", "continuous"}[static_cast<int>(outcome)];
}

void adopt_outcomes(Cohort& cohort, const SampleOutcomes& outcomes, const Indices& rows,
                    const OutcomeColumns& columns) {
  cohort.outcome = outcomes.outcome.subset(rows);
  cohort.outcome_name =
      fmt::format("column '{}'",
                  cohort.outcome.kind == OutcomeKind::survival ? columns.event : columns.response);
}

}  // namespace cosift
