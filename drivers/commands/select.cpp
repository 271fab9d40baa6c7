#include "drivers/commands/cohort_run.h"
#include "drivers/commands/options.h"
#include "drivers/commands/study_options.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

void execute_select(const Context& context) {
  const Arguments& arguments = context.arguments;
  SelectSpec spec{.settings = chosen_settings(arguments),
                  .recipe = recipe_of(arguments),
                  .seed = seed_of(arguments)};
  CohortRun job(context, spec.settings, review(spec), CohortOptions::LabelUse::scoring);
  if (arguments.has("clusters"))
    spec.clusters = arguments.integer("clusters", cluster_counts(job.input().cohort()));
  job.run("ranking", spec, run_select, write_select);
}

}  // namespace

Command select_command() {
  return {
      {"select",
       {"DATA"},
       options::join(
           {{{"method", "A,B", "The methods, among those that need no labels",
              std::string(default_selector)},
             options::param(),
             {"top", "N", "How many genes are chosen", "50"},
             {"label", "COLUMN",
              "Score the chosen genes against these classes; the methods never see them"},
             {"positive", "CLASS",
              "Of two classes, the one that a positive t or difference is higher in"},
             options::classes(),
             {"clusters", "N", "Cluster the samples on the chosen genes, and write clusters.tsv"},
             options::seed()},
            options::panel(/*with_totals=*/false),
            options::input(),
            options::preprocessing(),
            options::running(),
            options::general()})},
      "Rank genes without labels",
      "Writes features.tsv, summary.json and report.html. With --label, k-means on the best genes "
      "is\nscored against the classes, beside simple controls.",
      {"cosift select cohort.h5ad --clusters 4 -o genes",
       "mpirun -n 8 cosift select cohort.h5ad --method ucmaufs,mds-aufs --label subtype -o genes"},
      execute_select};
}

}  // namespace cosift
