#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "drivers/commands/options.h"
#include "drivers/results/predictions.h"
#include "drivers/results/validation.h"
#include "drivers/run/saved.h"
#include "drivers/run/settings.h"
#include "engine/evaluate/intervals.h"
#include "engine/evaluate/panel.h"
#include "engine/methods/catalogue.h"

namespace cosift {

namespace {

// "1:50", "5,10,20" or both.
Indices panel_sizes(const Arguments& arguments) {
  constexpr IntegerRange allowed{1, 10'000};
  Indices sizes;
  for (const std::string& part : arguments.list("panel-sizes")) {
    Indices ends;
    for (const std::string& end : split(part, ':'))
      ends.push_back(std::get<Index>(parse_value(allowed, end, "each size in --panel-sizes")));
    if (ends.size() > 2 || ends.back() < ends.front())
      throw input_error("--panel-sizes takes sizes and rising ranges such as 1:50, not '{}'.",
                        part);
    sizes = concatenated(sizes, sequence({ends.front(), ends.back() + 1}));
  }
  return distinct(sizes);
}

struct CvJob {
  std::vector<Setting> settings;
  Indices sizes;
  Index permutations;

  bool uses_genes(const Setting& setting) const {
    return setting.method != covariates_alone().method;
  }
};

// For each setting: its folds, then its permutations.
std::vector<Task> tasks_of(const CvJob& job, const Study& study, const FoldPlan& plan) {
  std::vector<Task> tasks;
  for (const Setting& setting : job.settings) {
    const std::string& method = setting.method->name;
    for (Index r = 0; r < plan.repeats(); ++r) {
      for (int fold = 0; fold < plan.folds(); ++fold) {
        tasks.push_back({fmt::format("{}-repeat{}-fold{}", method, r + 1, fold + 1),
                         [&, r, fold](const Control& control) {
                           return saved(run_fold(study.data(),
                                                 plan.split(study.data().samples, r, fold), setting,
                                                 study.recipe(), job.sizes, control));
                         }});
      }
    }
    for (Index k = 0; k < job.permutations; ++k) {
      tasks.push_back(
          {fmt::format("{}-permutation{}", method, k + 1), [&, k](const Control& control) {
             return saved(plan.run_permutation(study.data(), k, setting, study.recipe(), control));
           }});
    }
  }
  return tasks;
}

void record_permutations(RunRecord& record, Json& result, const Metrics& observed,
                         std::span<const TaskResult> results) {
  Json& test = result["permutations"] = {{"count", results.size()}};
  for (const auto& [metric, value] : restore_metrics(results[0].values)) {
    std::vector<double> null;
    for (const TaskResult& shuffle : results) null.push_back(shuffle.values.at(metric).at(0));
    const double sign = is_loss(metric) ? -1 : 1;
    const double bar = sign * observed.at(metric) - 1e-9;
    const auto as_good =
        std::ranges::count_if(null, [&](double other) { return sign * other >= bar; });
    test["p"][metric] = real(as_good + 1) / real(null.size() + 1);
    test["null"][metric] = null;
    if (metric != "auc") continue;
    for (const double area : first_of(null, 5000))
      record.table("permutations", {"method", "auc", "observed"})
          .add(result["method"].get<std::string>(), area, observed.at(metric));
  }
  result["metrics"]["p_value"] = test["p"]["auc"];
}

void record_panel(Study& study, ResultFolder& folder, Json& result, const Panel& panel) {
  RunRecord& record = study.record();
  const std::string method = result["method"];
  Json& entry = result["panel"] = {{"size", panel.chosen.size},
                                   {"score", panel.chosen.score()},
                                   {"optimistic_accuracy", panel.chosen.accuracy}};
  result["metrics"]["panel_size"] = panel.chosen.size;
  Table& curve =
      record.table("panel_curve", {"method", "size", "score", "stability", "accuracy", "chosen"});
  const bool is_first = curve.rows().empty();
  for (const PanelPoint& point : panel.curve) {
    curve.add(method, point.size, point.score(), point.stability, point.accuracy,
              point.size == panel.chosen.size);
    entry["curve"].push_back({{"size", point.size},
                              {"score", point.score()},
                              {"stability", point.stability},
                              {"accuracy", point.accuracy}});
  }
  Table genes({"feature", "frequency"});
  for (const auto& [feature, frequency] : panel.features)
    genes.add(study.cohort().genes().names[feature], frequency);
  entry["features"] = genes.texts("feature");
  if (!is_first) return;
  genes.write_tsv(folder.file("panel.tsv"));
  study.context().console.say(
      fmt::format("panel.tsv holds {}'s panel of {}. Its accuracy of {:.3f} is optimistic, since "
                  "the size was chosen on the same folds.",
                  method, counted(std::ssize(panel.features), "gene"), panel.chosen.accuracy));
}

void record_differences(RunRecord& record, Json& result, const std::string& first,
                        const Intervals& differences) {
  Json& entry = result["paired_differences"] = {{"against", first}};
  for (const auto& [metric, interval] : differences) {
    entry[metric] = {
        {"difference", interval.estimate}, {"low", interval.low}, {"high", interval.high}};
    record.table("differences", {"method", "against", "metric", "difference", "low", "high"})
        .add(result["method"].get<std::string>(), first, metric, interval.estimate, interval.low,
             interval.high);
  }
}

void write_results(const CvJob& job, Study& study, const FoldPlan& plan, ResultFolder& folder,
                   std::span<const TaskResult> results) {
  RunRecord& record = study.record();
  ValidationWriter writer(study, plan, folder);
  const std::string& first = job.settings[0].method->name;
  std::vector<std::pair<std::string, Metrics>> shown;
  Scores first_scores;
  Names steadiest;
  for (const Setting& setting : job.settings) {
    const std::vector<Repeat> repeats = plan.collect(results);
    results = results.subspan(plan.repeats() * plan.folds());
    const CvSummary summary = summarise(study.cohort(), repeats);
    Json& result = record.add_result(setting.method->name, params_json(setting.params),
                                     summary.converged, summary.scores.metrics);
    writer.add(result, repeats, summary);
    if (job.permutations > 0)
      record_permutations(record, result, summary.scores.metrics, results.first(job.permutations));
    results = results.subspan(job.permutations);
    if (!job.sizes.empty() && job.uses_genes(setting))
      record_panel(study, folder, result, choose_panel(repeats, job.sizes));
    if (shown.empty()) {
      first_scores = summary.scores;
      for (const FeatureUse& use : summary.features) {
        if (use.frequency >= 0.5) steadiest.push_back(study.cohort().genes().names[use.feature]);
      }
    } else {
      record_differences(
          record, result, first,
          paired_differences(summary.scores, first_scores, study.cohort().clinical().groups));
    }
    shown.emplace_back(setting.method->name, result["metrics"]);
  }
  writer.finish();
  study.context().console.say("On held-out samples:\n" + metrics_table(shown));
  record.conclude(fmt::format(
      "On held-out samples {} had {}. Genes that it chose in at least half of the folds: {}.",
      first, describe_scores(record.summary()["results"][0]), list_names(steadiest, 5)));
}

void run(const Context& context) {
  const Arguments& arguments = context.arguments;
  CvJob job{chosen_settings(context), panel_sizes(arguments),
            arguments.integer("permutations", {0, 100'000})};
  if (arguments.has("covariates")) job.settings.push_back(covariates_alone());
  Study study(context, job.settings, Cohort::LabelUse::learning);
  const FoldPlan plan(context, study.cohort());
  for (const Setting& setting : job.settings)
    setting.method->require_sample_count(study.cohort().samples() * (plan.folds() - 1) /
                                         plan.folds());
  const Index count = std::ssize(job.settings) * (plan.repeats() * plan.folds() + job.permutations);
  if (!study.start(
          {count, count, std::ssize(job.settings) * plan.repeats() * study.cohort().samples()}))
    return;
  const std::vector<TaskResult> results = study.run(tasks_of(job, study, plan), "cross-validating");
  study.record().finish(
      [&](ResultFolder& folder) { write_results(job, study, plan, folder, results); });
}

}  // namespace

Command cv_command() {
  return {
      {"cv",
       {"DATA"},
       options::join({options::training_labels(),
                      {{"method", "A,B", "The methods, compared on the same folds", "sbl"},
                       options::param(),
                       options::top(),
                       options::seed(),
                       {"permutations", "N",
                        "Repeat it all with shuffled labels this often, for a p-value", "0"},
                       {"panel-sizes", "FROM:TO",
                        "Score panels of these sizes, and write the best as panel.tsv"}},
                      options::folds(),
                      options::clinical(),
                      options::input(),
                      options::preprocessing(),
                      options::running(),
                      options::general()})},
      "Cross-validate: how well the genes predict, and how steadily they are chosen",
      "Genes are chosen anew inside each training fold. Writes predictions.tsv, "
      "features.tsv,\nsummary.json and report.html.",
      {"cosift cv cohort.h5ad --label diagnosis -o cv",
       "cosift cv cohort.h5ad --label diagnosis --group-column patient --panel-sizes 1:50 -o cv",
       "mpirun -n 8 cosift cv cohort.h5ad --label diagnosis --method sbl,elastic-net "
       "--permutations 99 -o cv"},
      run};
}

}  // namespace cosift
