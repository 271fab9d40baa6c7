#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "drivers/commands/options.h"
#include "drivers/results/gene_profile.h"
#include "drivers/results/predictions.h"
#include "drivers/results/selection.h"
#include "drivers/run/settings.h"
#include "drivers/run/study.h"
#include "engine/methods/catalogue.h"
#include "engine/models/class_differences.h"

namespace cosift {

namespace {

constexpr std::string_view all_genes = "all";

struct Entry {
  Setting setting;
  Selection selection = {};
  Indices top = {};
  GeneProfile profile = {};
  std::vector<Indices> copies = {};
  std::vector<int> clusters = {};
};

// The chosen methods, then the controls that are not among them.
std::vector<Entry> entries_of(const std::vector<Setting>& settings, bool scored) {
  std::vector<Entry> entries;
  for (const Setting& setting : settings) {
    if (!setting.method->is_unsupervised()) {
      throw input_error(
          "{} learns from the labels, which select keeps from its methods. Run it with 'cosift "
          "fit' or 'cosift cv'.",
          setting.method->name);
    }
    entries.push_back({setting});
  }
  for (const char* name : {"variance", "laplacian", "random"}) {
    const Setting control = default_setting(name);
    if (scored && std::ranges::count(settings, control.method, &Setting::method) == 0)
      entries.push_back({control});
  }
  return entries;
}

Json curve_json(RunRecord& record, const std::string& method, const Selection& selection,
                const Indices& drawn_sizes) {
  Json curve = Json::array();
  for (std::size_t k = 0; k < selection.curve.size(); ++k) {
    const ClusterScore& score = selection.curve[k];
    curve.push_back({{"genes", selection.sizes[k]},
                     {"accuracy", score.accuracy},
                     {"deviation", score.deviation},
                     {"best", score.best},
                     {"nmi", score.nmi}});
    for (const Index size : method == all_genes ? drawn_sizes : Indices{selection.sizes[k]}) {
      record.table("clustering", {"method", "genes", "accuracy", "nmi"})
          .add(method, size, score.accuracy, score.nmi);
    }
  }
  return curve;
}

void record_course(Study& study, Json& result, const Entry& entry) {
  RunRecord& record = study.record();
  const Ranking& ranking = entry.selection.ranking;
  const std::string& method = entry.setting.method->name;
  for (const auto& [name, values] : ranking.series) result[name] = values;
  result["copies"] = Json::array();
  for (const Indices& copies : entry.copies)
    result["copies"].push_back(pick(study.cohort().genes().names, copies));
  if (!entry.copies.empty()) {
    study.context().console.warn(fmt::format(
        "{} chose genes that are exact copies of each other, such as {}; summary.json lists them.",
        method, list_names(pick(study.cohort().genes().names, entry.copies[0]), 3)));
  }
  if (ranking.series.empty()) return;
  const std::vector<double>& objective = ranking.series.at("objective");
  for (std::size_t k = 0; k < objective.size(); ++k) {
    record.table("convergence", {"method", "iteration", "objective", "score_change"})
        .add(method, k + 1, objective[k], ranking.series.at("score_change")[k]);
  }
  Table& spectrum = record.table("spectrum", {"dimension", "share"});
  if (!spectrum.rows().empty()) return;
  for (const double share : ranking.series.at("spectrum"))
    spectrum.add(spectrum.rows().size() + 1, share);
  for (std::size_t i = 0; i < entry.selection.plane_labels.size(); ++i) {
    const int label = entry.selection.plane_labels[i];
    record.table("mds", {"first", "second", "class"})
        .add(ranking.plane[2 * i], ranking.plane[2 * i + 1],
             label == Labels::none ? "unlabelled" : study.cohort().classes()[label]);
  }
}

// features.tsv has every gene; the report has the top ones.
void write_features(Study& study, ResultFolder& folder, std::span<const Entry> chosen,
                    const ClassDifferences& differences) {
  const Cohort& cohort = study.cohort();
  Names header{"method", "feature", "rank", "score", "group"};
  if (!cohort.classes().empty())
    header = concatenated(header, {"statistic", "p", "q", "difference"});
  TsvWriter file(folder.file("features.tsv"), header);
  for (const Entry& entry : chosen) {
    const std::string& method = entry.setting.method->name;
    Table& listed = chosen_genes(study.record(), method);
    Index rank = 0;
    for (const Index j : entry.selection.ranking.order) {
      const bool is_top = ++rank <= std::ssize(entry.top);
      std::vector<Cell> row{method, cohort.genes().names[j], real(rank),
                            entry.selection.ranking.scores[j],
                            is_top ? entry.profile.group_of(j) : NAN};
      if (!cohort.classes().empty()) {
        const ClassDifference& test = differences.tests[j];
        row.insert(row.end(),
                   {test.statistic, test.p, test.q, differences.difference(j, cohort.positive())});
      }
      for (const Cell& cell : row) file.add(cell_text(cell));
      file.end_row();
      if (!is_top) continue;
      study.record().table("features", header).add_row(row);
      listed.add(method, "", cohort.genes().names[j], NAN);
    }
  }
  file.finish();
}

void write_clusters(const Cohort& cohort, ResultFolder& folder, std::span<const Entry> chosen) {
  TsvWriter file(folder.file("clusters.tsv"), {"sample", "cluster", "method"});
  for (const Entry& entry : chosen) {
    for (Index i = 0; i < cohort.samples(); ++i)
      file.add(cohort.sample_name(i))
          .add(Index{entry.clusters[i] + 1})
          .add(entry.setting.method->name)
          .end_row();
  }
  file.finish();
}

void record_results(Study& study, std::span<const Entry> entries, std::size_t chosen,
                    const std::optional<Selection>& all) {
  RunRecord& record = study.record();
  std::vector<std::pair<std::string, Metrics>> shown;
  for (const Entry& entry : entries) {
    const std::string& method = entry.setting.method->name;
    Metrics metrics = entry.selection.metrics();
    metrics["selected"] = real(entry.top.size());
    if (const auto size = entry.profile.groups.mean_size()) metrics["mean_correlation"] = *size;
    const Json params = params_json(entry.setting.params);
    const bool is_control = shown.size() >= chosen;
    Json& result =
        is_control
            ? record.summary()["controls"].emplace_back(result_json(method, params, true, metrics))
            : record.add_result(method, params, entry.selection.ranking.converged, metrics);
    if (all) result["curve"] = curve_json(record, method, entry.selection, {});
    if (!is_control) record_course(study, result, entry);
    shown.emplace_back(method, metrics);
  }
  std::string sentence =
      fmt::format("Without labels, {} ranked {} first.", shown[0].first,
                  list_names(pick(study.cohort().genes().names, first_of(entries[0].top, 5))));
  if (all) {
    const Metrics metrics = all->metrics();
    Json& result = record.summary()["controls"].emplace_back(
        result_json(std::string(all_genes), Json::object(), true, metrics));
    result["curve"] = curve_json(record, std::string(all_genes), *all, entries[0].selection.sizes);
    shown.emplace_back("all genes", metrics);
    const auto random = std::ranges::find(shown, "random", &decltype(shown)::value_type::first);
    sentence += fmt::format(
        " Clusters on its top genes matched the classes with a mean accuracy of {:.2f}; random "
        "genes gave {:.2f}, and all genes {:.2f}.",
        shown[0].second["accuracy"], random->second["accuracy"], metrics.at("accuracy"));
  }
  study.context().console.say(metrics_table(shown));
  record.conclude(sentence);
}

void examine(const TrainingSet& data, std::span<Entry> entries, std::size_t chosen, Index top,
             Index clusters) {
  for (std::size_t k = 0; k < entries.size(); ++k) {
    Entry& entry = entries[k];
    entry.top = data.samples.comm.from_root(first_of(entry.selection.ranking.order, top));
    entry.profile = GeneProfile::of(data, entry.top);
    if (k >= chosen) continue;
    entry.copies = exact_copies(data.samples, entry.top);
    if (clusters > 0)
      entry.clusters = cluster_samples(data.samples.with_features(entry.top), clusters, data.seed);
  }
}

void run(const Context& context) {
  const Arguments& arguments = context.arguments;
  const bool scored = arguments.has("label");
  const std::vector<Setting> settings = chosen_settings(context);
  std::vector<Entry> entries = entries_of(settings, scored);
  Study study(context, settings, Cohort::LabelUse::scoring);
  const Index clusters =
      arguments.has("clusters")
          ? arguments.integer("clusters", {2, std::clamp<Index>(study.cohort().samples(), 2, 1000)})
          : 0;
  // The Laplacian control makes do with the neighbours that there are.
  for (Entry& control : std::span(entries).subspan(settings.size())) {
    Params& params = control.setting.params;
    if (params.has("neighbours"))
      params.set("neighbours", std::to_string(std::clamp<Index>(study.cohort().samples() - 1, 1,
                                                                params.integer("neighbours"))));
  }
  std::vector<Task> tasks;
  for (const Entry& entry : entries) {
    tasks.push_back({entry.setting.method->name, [&](const Control& control) {
                       return Selection::of(study.data(), entry.setting, study.recipe(),
                                            study.data().seed, control)
                           .save();
                     }});
  }
  if (scored)
    tasks.push_back({std::string(all_genes), [&](const Control& /*control*/) {
                       return Selection::of_all(study.data(), study.recipe()).save();
                     }});
  if (!study.start({std::ssize(tasks), std::ssize(settings)})) return;

  const std::vector<TaskResult> results = study.run(tasks, "ranking");
  for (std::size_t k = 0; k < std::min(entries.size(), results.size()); ++k)
    entries[k].selection = Selection::restore(results[k].values);
  ClassDifferences differences;
  study.on_first_team([&](const TrainingSet& data) {
    examine(data, entries, settings.size(), study.recipe().top.value_or(default_top), clusters);
    if (scored) differences = class_differences(labelled_part(data));
  });
  study.record().finish([&](ResultFolder& folder) {
    const auto chosen = std::span(entries).first(settings.size());
    if (const Index count = std::ssize(chosen[0].top);
        count < study.recipe().top.value_or(default_top)) {
      context.console.warn(fmt::format("--top is {}, and there are only {}: all are taken.",
                                       study.recipe().top.value_or(default_top),
                                       counted(count, "gene")));
    }
    record_results(
        study, entries, settings.size(),
        scored ? std::optional(Selection::restore(results.back().values)) : std::nullopt);
    write_features(study, folder, chosen, differences);
    if (clusters > 0) write_clusters(study.cohort(), folder, chosen);
    chosen[0].profile.draw(study.record(), study.cohort());
  });
}

}  // namespace

Command select_command() {
  return {
      {"select",
       {"DATA"},
       options::join(
           {{{"method", "A,B", "The methods, among those that need no labels", "ucmaufs"},
             options::param(),
             {"top", "N", "How many genes are chosen", "50"},
             {"label", "COLUMN",
              "Score the chosen genes against these classes; the methods never see them"},
             {"positive", "CLASS",
              "Of two classes, the one that a positive t or difference is higher in"},
             options::classes(),
             {"clusters", "N", "Cluster the samples on the chosen genes, and write clusters.tsv"},
             options::seed()},
            options::input(),
            options::preprocessing(),
            options::running(),
            options::general()})},
      "Rank genes without labels",
      "Writes features.tsv, summary.json and report.html. With --label, k-means on the best genes "
      "is\nscored against the classes, beside simple controls.",
      {"cosift select cohort.h5ad --clusters 4 -o genes",
       "mpirun -n 8 cosift select cohort.h5ad --method ucmaufs,mds-aufs --label subtype -o genes"},
      run};
}

}  // namespace cosift
