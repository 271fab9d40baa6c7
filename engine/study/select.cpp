#include "engine/study/select.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "engine/evaluate/neighbour_vote.h"

namespace cosift {
namespace {

// Those that are not among the chosen methods. The Laplacian score makes do with the neighbours
// that there are.
std::vector<RankedGenes> controls_for(const SelectSpec& spec, Index samples) {
  std::vector<RankedGenes> controls;
  for (const std::string_view name : control_methods) {
    Setting control = default_setting(name);
    if (std::ranges::count(spec.settings, control.method, &Setting::method) > 0) continue;
    if (Params& params = control.params; params.has("neighbours"))
      params.set("neighbours",
                 std::to_string(std::clamp<Index>(samples - 1, 1, params.integer("neighbours"))));
    controls.push_back({control});
  }
  return controls;
}

// Collective. A task that an earlier release saved has no score by neighbours.
void complete_curve(Selection& selection, const TrainingSet& data) {
  const Communicator& comm = data.samples.comm;
  const Indices lacking = comm.from_root(where(std::ssize(selection.curve), [&](Index k) {
    return std::isnan(selection.curve[k].by_neighbours);
  }));
  for (const Index k : lacking) {
    const Indices best = comm.from_root(
        selection.curve.empty() ? Indices()
                                : first_of(selection.ranking.order, selection.sizes[k]));
    const double score =
        score_by_neighbours(labelled_part(data), best.empty() ? data.samples.features : best);
    if (!selection.curve.empty()) selection.curve[k].by_neighbours = score;
  }
}

// Collective.
void describe(SelectResult& result, const SelectSpec& spec, const TrainingSet& data,
              StopToken stop) {
  const auto profile = [&](RankedGenes& genes) {
    genes.top = data.samples.comm.from_root(genes.top);
    complete_curve(genes.selection, data);
    genes.profile = GeneProfile::of(data, genes.top);
    if (const auto size = genes.profile.groups.mean_size())
      genes.metrics["mean_correlation"] = *size;
  };
  Selection none;
  complete_curve(result.all_genes ? *result.all_genes : none, data);
  std::ranges::for_each(result.controls, profile);
  for (RankedGenes& genes : result.methods) {
    profile(genes);
    genes.copies = exact_copies(data.samples, genes.top);
    if (spec.clusters)
      genes.clusters =
          cluster_samples(data.samples.with_features(genes.top), *spec.clusters, data.seed, stop);
  }
  if (data.outcome.class_count() > 0) result.differences = gene_tests(labelled_part(data));
}

void add_warnings_about(SelectResult& result, const SelectSpec& spec, const Cohort& cohort) {
  if (const Index count = std::ssize(result.methods[0].top);
      count < spec.recipe.top.value_or(default_top)) {
    result.warnings.push_back(fmt::format("⟦top⟧ is {}, and there are only {}: all are taken.",
                                          spec.recipe.top.value_or(default_top),
                                          counted(count, "gene")));
  }
  for (const RankedGenes& genes : result.methods) {
    note_convergence(result.warnings, genes.setting, genes.selection.ranking.converged);
    if (genes.copies.empty()) continue;
    result.warnings.push_back(fmt::format(
        "{} chose genes that are exact copies of each other, such as {}; ⟦summary⟧ lists them.",
        genes.setting.method->name, list_names(cohort.gene_names(genes.copies[0]), 3)));
  }
}

}  // namespace

IntegerRange cluster_counts(const Cohort& cohort) {
  return {2, std::clamp<Index>(cohort.samples, 2, 1000)};
}

Names review(const SelectSpec& spec) {
  Names warnings = review(spec.settings, spec.recipe);
  for (const Setting& setting : spec.settings) {
    if (setting.method->is_unsupervised()) continue;
    throw input_error(
        "{} needs labels, which ⟦select⟧ keeps from its methods. Run it with ⟦fit⟧ or ⟦cv⟧.",
        setting.method->name);
  }
  return warnings;
}

StudyPlan plan_of(const SelectSpec& spec, const Cohort& cohort) {
  const Names warnings = review(spec);
  check_class_count(cohort);
  cohort.check_comparable();
  for (const Setting& setting : spec.settings) setting.method->require_sample_count(cohort.samples);
  if (spec.clusters) require_within(cluster_counts(cohort), *spec.clusters, "⟦clusters⟧");
  const Index methods = std::ssize(spec.settings);
  const Index others =
      cohort.outcome.classes.empty() ? 0 : std::ssize(controls_for(spec, cohort.samples)) + 1;
  return {{.tasks = methods + others, .long_tasks = methods, .has_controls = others > 0}, warnings};
}

SelectResult run_select(const SelectSpec& spec, const Study& study) {
  SelectResult result{.warnings = study.plan(spec).warnings};
  const TrainingSet data = study.cohort.training_set(study.samples, spec.seed);
  const bool scored = data.outcome.class_count() > 0;
  for (const Setting& setting : spec.settings) result.methods.push_back({setting});
  if (scored) result.controls = controls_for(spec, study.world.from_root(study.cohort.samples));

  std::vector<RankedGenes*> ranked;
  std::vector<Task> tasks;
  for (auto* list : {&result.methods, &result.controls}) {
    for (RankedGenes& genes : *list) {
      ranked.push_back(&genes);
      tasks.push_back({genes.setting.method->name, [&](const Control& control) {
                         return Selection::of(data, genes.setting, spec.recipe, data.seed, control);
                       }});
    }
  }
  if (scored) {
    tasks.push_back({"all", [&](const Control& control) {
                       return Selection::of_all(data, spec.recipe, control.stop);
                     }});
  }
  std::vector<TaskResult> done = study.results_of(tasks);
  study.world.on_root([&] {
    for (std::size_t k = 0; k < ranked.size(); ++k) {
      RankedGenes& genes = *ranked[k];
      genes.selection = done[k].take<Selection>();
      genes.top = first_of(genes.selection.ranking.order, spec.recipe.top.value_or(default_top));
      genes.metrics = genes.selection.metrics();
      genes.metrics["selected"] = real(genes.top.size());
    }
    if (scored) result.all_genes = done.back().take<Selection>();
  });
  if (spec.describe_genes) {
    study.on_first_team(data, spec.recipe.preparation, [&](const TrainingSet& ready) {
      describe(result, spec, ready, study.stop);
    });
  }
  study.world.on_root([&] { add_warnings_about(result, spec, study.cohort); });
  return result;
}

}  // namespace cosift
