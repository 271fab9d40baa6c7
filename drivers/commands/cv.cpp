#include "drivers/commands/cohort_run.h"
#include "drivers/commands/options.h"
#include "drivers/commands/study_options.h"
#include "drivers/results/reliability.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

// "1:50", "5,10,20" or both.
Indices panel_sizes(const Arguments& arguments) {
  Indices sizes;
  for (const std::string& part : arguments.list("panel-sizes")) {
    Indices ends;
    for (const std::string& end : split(part, ':'))
      ends.push_back(
          std::get<Index>(parse_value(panel_size_range, end, "each size in ⟦panel-sizes⟧")));
    if (ends.size() > 2 || ends.back() < ends.front())
      throw input_error("⟦panel-sizes⟧ takes sizes and rising ranges such as 1:50, not '{}'.",
                        part);
    sizes = concatenated(sizes, sequence({ends.front(), ends.back() + 1}));
  }
  return distinct(sizes);
}

void write_validated(Record& record, const CvSpec& spec, const CvResult& result,
                     const Cohort& cohort) {
  write_cv(record, spec, result, cohort);
  const bool has_genes = result.best < std::ssize(spec.settings);
  conclude_reliability(record, result.methods[has_genes ? result.best : 0].validation.assessment,
                       cohort);
}

void execute_cv(const Context& context) {
  const Arguments& arguments = context.arguments;
  const CvSpec spec{.settings = chosen_settings(arguments),
                    .recipe = recipe_of(arguments),
                    .folds = folds_of(arguments),
                    .permutations = arguments.integer("permutations", permutation_counts),
                    .panel_sizes = panel_sizes(arguments),
                    .horizons = horizons_of(arguments),
                    .seed = seed_of(arguments)};
  // The covariates alone are a method too, for the memory plan and the key of a resumed run.
  std::vector<Setting> methods = spec.settings;
  if (arguments.has("covariates")) methods.push_back(covariates_alone());
  CohortRun(context, methods, concatenated(review(spec), idle_fold_options(arguments)),
            CohortOptions::LabelUse::learning)
      .run("cross-validating", spec, run_cv, write_validated);
}

}  // namespace

Command cv_command() {
  return {
      {"cv",
       {"DATA"},
       options::join({options::training_labels(),
                      {options::method("A,B", "The methods, compared on the same folds"),
                       options::param(),
                       options::top(),
                       options::horizon(),
                       threshold_option(),
                       unassigned_option(),
                       options::seed(),
                       {"permutations", "N",
                        "Repeat it all with shuffled outcomes this often, for a p-value", "0"},
                       {"panel-sizes", "FROM:TO",
                        "Score panels of these sizes, and write the best as panel.tsv"}},
                      options::folds(),
                      options::panel(/*with_totals=*/true),
                      options::clinical(),
                      options::input(),
                      options::preprocessing(),
                      options::running(),
                      options::general()})},
      "Cross-validate: how well the genes predict, and how steadily they are chosen",
      "Genes are chosen anew inside each training fold. Writes predictions.tsv, "
      "features.tsv,\nsummary.json and report.html.",
      {"cosift cv cohort.h5ad --label diagnosis -o cv",
       "cosift cv cohort.h5ad --time os_years --event dead --top 20 --horizon 2,5 -o cv",
       "cosift cv cohort.h5ad --label diagnosis --group-column patient --panel-sizes 1:50 -o cv",
       "mpirun -n 8 cosift cv cohort.h5ad --label diagnosis --method sbl,elastic-net "
       "--permutations 99 -o cv"},
      execute_cv,
      settle_method_defaults};
}

}  // namespace cosift
