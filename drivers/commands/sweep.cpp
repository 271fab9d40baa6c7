#include <algorithm>

#include "drivers/commands/cohort_run.h"
#include "drivers/commands/options.h"
#include "drivers/commands/study_options.h"
#include "drivers/results/reliability.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

LogRange log_range(const std::string& text) {
  const Names parts = split(text, ':');
  if (parts.size() != 4) throw input_error("⟦grid⟧ needs log:FROM:TO:COUNT, not '{}'.", text);
  return {std::get<double>(parse_value(LogRange::ends, parts[1], "the start of a log range")),
          std::get<double>(parse_value(LogRange::ends, parts[2], "the end of a log range")),
          std::get<Index>(parse_value(LogRange::counts, parts[3], "the count of a log range"))};
}

Axis axis_of(const std::string& text) {
  const auto [name, values] = split_assignment(text, "⟦grid⟧");
  const auto dot = name.rfind('.');
  Axis axis{name.substr(dot + 1), split(values, ',')};
  if (dot != std::string::npos) axis.method = default_setting(name.substr(0, dot)).method->name;
  if (values.starts_with("log:")) axis.values = log_range(values);
  return axis;
}

void refuse_classifier_options(const Arguments& arguments) {
  for (const OptionSpec& option : options::join({options::clinical(), options::folds()})) {
    if (arguments.is_default(option.name)) continue;
    throw input_error(
        "⟦{}⟧ is for classifiers, and a sweep without one is scored by clustering. Leave it out, "
        "or add ⟦classify⟧.",
        option.name);
  }
}

SweepSpec sweep_spec_of(const Arguments& arguments) {
  SweepSpec spec{.settings = chosen_settings(arguments),
                 .recipe = recipe_of(arguments),
                 .metric = arguments.text_or_empty("metric"),
                 .classify = arguments.has("classify") || !arguments.has("label"),
                 .seed = seed_of(arguments)};
  for (const std::string& text : arguments.all("grid")) spec.axes.push_back(axis_of(text));
  if (spec.is_scored_by_clustering()) {
    refuse_classifier_options(arguments);
  } else {
    spec.folds = folds_of(arguments);
    spec.inner_folds = arguments.integer("inner-folds", inner_fold_counts);
  }
  return spec;
}

Names idle_options(const Arguments& arguments, const SweepSpec& spec) {
  Names warnings = idle_fold_options(arguments);
  if (spec.is_scored_by_clustering() && !arguments.is_default("inner-folds"))
    warnings.emplace_back(
        "a sweep that is scored by clustering ignores ⟦inner-folds⟧. Leave it out, or add "
        "⟦classify⟧.");
  for (const Axis& axis : spec.axes) {
    const bool is_fixed_too =
        axis.name == "top"
            ? arguments.is_given("top")
            : std::ranges::any_of(spec.settings, [&](const Setting& setting) {
                return (axis.method.empty() || axis.method == setting.method->name) &&
                       setting.params.has(axis.name) &&
                       !setting.params.changed_among({axis.name}).empty();
              });
    if (is_fixed_too)
      warnings.push_back(fmt::format("⟦grid⟧ sets {}, so its value in {} is ignored there.",
                                     axis.name, axis.name == "top" ? "⟦top⟧" : "⟦param⟧"));
  }
  return warnings;
}

void write_swept(Record& record, const SweepSpec& spec, const SweepResult& result,
                 const Cohort& cohort) {
  write_sweep(record, spec, result, cohort);
  if (const auto* nested = std::get_if<NestedEstimate>(&result.estimate))
    conclude_reliability(record, nested->validation.assessment, cohort);
}

void execute_sweep(const Context& context) {
  using LabelUse = CohortOptions::LabelUse;
  const SweepSpec spec = sweep_spec_of(context.arguments);
  CohortRun(context, spec.settings,
            concatenated(review(spec), idle_options(context.arguments, spec)),
            spec.is_scored_by_clustering() ? LabelUse::scoring : LabelUse::learning)
      .run("sweeping", spec, run_sweep, write_swept);
}

}  // namespace

Command sweep_command() {
  return {
      {"sweep",
       {"DATA"},
       options::join(
           {options::training_labels(),
            {options::method("A,B", "The methods"),
             {"grid", "[METHOD.]NAME=VALUES",
              "An axis: V1,V2 or log:FROM:TO:COUNT, for a parameter or for top; repeatable", "",
              OptionSpec::Use::repeatable},
             options::param(),
             options::top(),
             {"metric", "NAME",
              "What the best setting is chosen by (default: auc, concordance or r2; accuracy for "
              "clustering)"},
             {"inner-folds", "N", "Folds within each training fold, which choose its setting", "5"},
             {"classify", "", "Score methods without labels as cv does, and not by clustering"},
             options::seed()},
            options::folds(),
            options::clinical(),
            options::input(),
            options::preprocessing(),
            options::running(),
            options::general()})},
      "Try a grid of settings, with an honest estimate for the choice among them",
      "Writes sweep.tsv, features.tsv, summary.json and report.html. Models get a "
      "nested\ncross-validation; methods without labels are scored by clustering, beside random "
      "genes.",
      {"cosift sweep cohort.h5ad --label diagnosis --method sbl --grid iterations=5,10,20 -o sweep",
       "mpirun -n 8 cosift sweep cohort.h5ad --label subtype --method ucmaufs --grid "
       "sparsity=log:1e-3:1e3:7 --resume -o sweep"},
      execute_sweep,
      settle_method_defaults};
}

}  // namespace cosift
