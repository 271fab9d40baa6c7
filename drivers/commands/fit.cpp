#include "drivers/commands/cohort_run.h"
#include "drivers/commands/options.h"
#include "drivers/commands/remembered_reading.h"
#include "drivers/commands/study_options.h"
#include "drivers/results/views.h"
#include "drivers/run/in_memory.h"
#include "drivers/run/input_warnings.h"
#include "engine/checks/gap_codes.h"

namespace cosift {
namespace {

FitSpec fit_spec_of(const Arguments& arguments) {
  const std::vector<Setting> settings = chosen_settings(arguments);
  if (settings.size() > 1) throw input_error("fit takes one ⟦method⟧. Compare several with ⟦cv⟧.");
  return {settings.front(), recipe_of(arguments), seed_of(arguments)};
}

struct ProfiledFit : FitResult {
  TrainingProfile training = {};
};

// Collective. Only the root's team has the model, so the others' profiles are of no use.
ProfiledFit run_profiled_fit(const FitSpec& spec, const Study& study) {
  ProfiledFit result{run_fit(spec, study)};
  study.world.together([&] {
    const LinearModel& model = result.fit.model;
    const Communicator& team = study.samples.comm;
    Samples seen = study.samples;
    if (team.from_root(model.panel_total > 0)) seen = on_panel_of(model, {seen, {}}, {}).samples;
    if (!result.study_scales.empty()) {
      seen = within_studies(seen.with_features(team.from_root(model.features())),
                            team.scatter(study.cohort.outcome.studies, seen.local_count()),
                            result.study_scales);
    }
    result.training =
        TrainingProfile::of(model, study.cohort, seen, spec.recipe.preparation.first_duplicate);
  });
  return result;
}

// Python calls unnamed columns x0, x1… and R calls them V1, V2… Some may have been annotations.
bool are_in_package_order(const Names& ids, const StoredModel& stored) {
  const Names annotations = concatenated(each(stored.covariates, &CovariateTerm::column),
                                         {stored.sites.strata_column, stored.sites.study_column});
  const auto follow = [&](char letter, Index next) {
    return std::ranges::all_of(ids, [&](const std::string& id) {
      while (std::ranges::count(annotations, fmt::format("{}{}", letter, next)) > 0) ++next;
      return id == fmt::format("{}{}", letter, next++);
    });
  };
  return follow('x', 0) || follow('V', 1);
}

StoredModel stored_model(const Setting& setting, const ProfiledFit& result,
                         const CohortFile& input) {
  StoredModel stored{setting.method->name,
                     json_text(Fields::of(setting.params).json(), -1),
                     input.cohort().outcome.classes,
                     {},
                     {}};
  stored.sites = input.sites();
  stored.study_scales = result.study_scales;
  stored.without_genes = result.without_genes;
  stored.samples = input.cohort().samples;
  stored.adopt(result.fit.model, result.training, input.genes(), input.file().feature_names());
  stored.covariates = input.covariates();
  stored.has_own_names = !are_in_package_order(input.file().feature_names(), stored);
  stored.duplicates = input.duplicates();
  // No transform is chosen for such values unless the user asks for it.
  stored.had_small_values = stored.transform != Transform::none && !input.transform_choice() &&
                            has_small_fractions(input.file().source());
  return stored;
}

void execute_fit(const Context& context) {
  const FitSpec spec = fit_spec_of(context.arguments);
  CohortRun job(context, {spec.setting}, review(spec), CohortOptions::LabelUse::learning);
  job.run("fitting", spec, run_profiled_fit,
          [&](Record& record, const FitSpec& /*spec*/, const ProfiledFit& result,
              const Cohort& cohort) {
            StoredModel stored = stored_model(spec.setting, result, job.input());
            stored.reading = reading_to_remember(context.arguments);
            stored.gap_codes = gap_codes_in(context.console.findings());
            if (context.memory != nullptr) stored.class_type = context.memory->class_type;
            write_fit(record, spec, result, cohort, stored);
          });
}

}  // namespace

Command fit_command() {
  return {
      {"fit",
       {"DATA"},
       options::join({options::training_labels(),
                      {options::method("NAME", "The method"), options::param(), options::top(),
                       threshold_option(), options::seed()},
                      options::panel(/*with_totals=*/true),
                      options::clinical(),
                      options::input(),
                      options::preprocessing(),
                      options::running(),
                      options::general()})},
      "Select genes and fit a model on all samples",
      "Writes features.tsv, model.h5, summary.json and report.html, and with ladder "
      "also\nladder.tsv. How well the model predicts "
      "is for 'cosift cv' to say.",
      {"cosift fit cohort.h5ad --label diagnosis -o model",
       "cosift fit cohort.h5ad --label diagnosis --top 20 -o panel",
       "cosift fit cohort.h5ad --time os_months --event os_status --covariates age -o survival",
       "cosift fit counts.tsv --samples sheet.csv --label status --method sbl -o model",
       "cosift fit cohort.h5ad --label diagnosis --method ridge --features cv/panel.tsv -o panel",
       "mpirun -n 8 cosift fit cohort.h5ad --label subtype --classes LumA,Basal -o model"},
      execute_fit,
      settle_method_defaults};
}

}  // namespace cosift
