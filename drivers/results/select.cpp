#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "drivers/results/assessment.h"
#include "drivers/results/clusters.h"
#include "drivers/results/cuts.h"
#include "drivers/results/heat_maps.h"
#include "drivers/results/views.h"
#include "io/output/text_file.h"

namespace cosift {
namespace {

constexpr std::string_view all_genes = "all";

Json curve_json(Record& record, const std::string& method, const Selection& selection,
                const Indices& drawn_sizes) {
  Json curve = Json::array();
  for (std::size_t k = 0; k < selection.curve.size(); ++k) {
    const ClusterScore& score = selection.curve[k];
    curve.push_back({{"genes", selection.sizes[k]},
                     {"accuracy", score.accuracy},
                     {"deviation", score.deviation},
                     {"best", score.best},
                     {"nmi", score.nmi},
                     {"by_neighbours", score.by_neighbours}});
    for (const Index size : method == all_genes ? drawn_sizes : Indices{selection.sizes[k]}) {
      record
          .table("clustering", {"method", "genes", "accuracy", "nmi", "deviation", "by_neighbours"})
          .add(method, size, score.accuracy, score.nmi, score.deviation, score.by_neighbours);
    }
  }
  return curve;
}

void record_course(Record& record, Json& details, const RankedGenes& genes, const Cohort& cohort) {
  const Ranking& ranking = genes.selection.ranking;
  const std::string& method = genes.setting.method->name;
  for (const auto& [name, values] : ranking.series) details[name] = values;
  details["copies"] = Json::array();
  for (const Indices& copies : genes.copies) details["copies"].push_back(cohort.gene_names(copies));
  if (ranking.series.empty()) return;
  const std::vector<double>& objective = ranking.series.at("objective");
  for (std::size_t k = 0; k < objective.size(); ++k) {
    record.table("convergence", {"method", "iteration", "objective", "score_change"})
        .add(method, k + 1, objective[k], ranking.series.at("score_change")[k]);
  }
  Table& spectrum = record.table("spectrum", {"dimension", "share"});
  if (!spectrum.empty()) return;
  for (const double share : ranking.series.at("spectrum")) spectrum.add(spectrum.size() + 1, share);
  if (const Index drawn = std::ssize(genes.selection.plane_labels); drawn < cohort.samples)
    note_cut(record, "mds", cohort.samples,
             fmt::format("It has {} of the {} samples, drawn evenly{}.", drawn, cohort.samples,
                         cohort.outcome.classes.empty() ? "" : " from each class"));
  for (std::size_t i = 0; i < genes.selection.plane_labels.size(); ++i) {
    const int label = genes.selection.plane_labels[i];
    record.table("mds", {"first", "second", "class"})
        .add(ranking.plane[2 * i], ranking.plane[2 * i + 1],
             label == unlabelled ? "unlabelled" : cohort.outcome.classes[label]);
  }
}

// features.tsv has every gene; the report has the top ones.
void write_features(Record& record, const SelectResult& result, const Cohort& cohort) {
  const ClassDifferences& differences = result.differences;
  Names header{"method", "feature", "rank", "score", "group"};
  if (!cohort.outcome.classes.empty())
    header = concatenated(header, {"statistic", "p", "q", "difference"});
  TsvWriter file(record.folder.file("features.tsv"), header);
  Index rows = 0;
  for (const RankedGenes& genes : result.methods) {
    const std::string& method = genes.setting.method->name;
    Table& listed = record.chosen_genes(method);
    const std::vector<double> groups =
        genes.profile.group_of_each(std::ssize(genes.selection.ranking.scores));
    Index rank = 0;
    rows += std::ssize(genes.selection.ranking.order);
    for (const Index j : genes.selection.ranking.order) {
      const bool is_top = ++rank <= std::ssize(genes.top);
      std::vector<Cell> row{method, cohort.gene_name(j), real(rank),
                            genes.selection.ranking.scores[j], groups[j]};
      if (!cohort.outcome.classes.empty()) {
        const ClassDifference& test = differences.tests[j];
        row.insert(row.end(), {test.statistic, test.p, test.q,
                               differences.difference(j, cohort.outcome.positive)});
      }
      add_cells(file, row).end_row();
      if (!is_top) continue;
      record.table("features", header).add_row(row);
      listed.add(method, "", cohort.gene_name(j), NAN);
    }
  }
  file.finish();
  const RankedGenes& first = result.methods[0];
  if (first.top.size() < first.selection.ranking.order.size())
    note_cut(record, "features", rows, "They are the top genes of each method.");
}

// The other metrics are means over the sizes. These are of the genes that were chosen.
Metrics with_top_scores(Metrics metrics, const Selection& selection) {
  if (selection.curve.empty()) return metrics;
  const ClusterScore& top = selection.curve.back();
  metrics["top_accuracy"] = top.accuracy;
  metrics["top_deviation"] = top.deviation;
  if (!std::isnan(top.by_neighbours)) metrics["neighbour_accuracy"] = top.by_neighbours;
  return metrics;
}

std::string on_classes(const Selection& own, const Selection& random, const Selection& all) {
  const ClusterScore& top = own.curve.back();
  const ClusterScore& drawn = random.curve.back();
  std::string text = fmt::format(
      " On its top {}, k-means matched the classes with an accuracy of {:.2f} (SD {:.2f} over 20 "
      "runs); "
      "one draw of as many random genes gave {:.2f} (SD {:.2f}), and all genes {:.2f}.",
      counted(own.sizes.back(), "gene"), top.accuracy, top.deviation, drawn.accuracy,
      drawn.deviation, all.curve[0].accuracy);
  if (!std::isnan(top.by_neighbours + drawn.by_neighbours + all.curve[0].by_neighbours))
    text += fmt::format(
        " By nearest neighbours, the balanced accuracies were {:.2f}, {:.2f} and {:.2f}.",
        top.by_neighbours, drawn.by_neighbours, all.curve[0].by_neighbours);
  if (own.sizes.size() > 1)
    text += fmt::format(
        " Averaged over panels of {} to {} genes, k-means gave {:.2f}, and {:.2f} on random genes.",
        own.sizes[0], own.sizes.back(), own.metrics().at("accuracy"),
        random.metrics().at("accuracy"));
  return text;
}

const Selection& random_genes(const SelectResult& result) {
  const auto is_random = [](const RankedGenes& genes) {
    return genes.setting.method->name == chance_method;
  };
  const auto& among =
      std::ranges::any_of(result.methods, is_random) ? result.methods : result.controls;
  return std::ranges::find_if(among, is_random)->selection;
}

void record_results(Record& record, const SelectResult& result, const Cohort& cohort) {
  std::vector<std::pair<std::string, Metrics>> shown;
  const auto add = [&](std::vector<ResultEntry>& entries, const RankedGenes& genes) -> Json& {
    ResultEntry& entry =
        entries.emplace_back(entry_for(genes.setting, genes.selection.ranking.converged,
                                       with_top_scores(genes.metrics, genes.selection)));
    if (result.all_genes)
      entry.details["curve"] = curve_json(record, entry.method, genes.selection, {});
    shown.emplace_back(entry.method, genes.metrics);
    return entry.details;
  };
  for (const RankedGenes& genes : result.methods)
    record_course(record, add(record.summary.results, genes), genes, cohort);
  for (const RankedGenes& genes : result.controls) add(record.summary.controls, genes);
  const RankedGenes& first = result.methods.front();
  std::string sentence = fmt::format("Without labels, {} ranked {} first.", shown[0].first,
                                     list_names(cohort.gene_names(first_of(first.top, 5))));
  if (result.all_genes) {
    ResultEntry& all = record.summary.controls.emplace_back(
        ResultEntry{.method = std::string(all_genes),
                    .metrics = with_top_scores(result.all_genes->metrics(), *result.all_genes)});
    all.details["curve"] = curve_json(record, all.method, *result.all_genes, first.selection.sizes);
    shown.emplace_back("all genes", all.metrics);
    sentence += on_classes(first.selection, random_genes(result), *result.all_genes);
  }
  if (result.methods.size() > 1 && first.metrics.contains("accuracy")) {
    const RankedGenes& best = *std::ranges::max_element(
        result.methods, {}, [](const RankedGenes& genes) { return genes.metrics.at("accuracy"); });
    sentence +=
        fmt::format(" Of the {} methods, {} matched them best on average, with {:.2f}.",
                    result.methods.size(), best.setting.method->name, best.metrics.at("accuracy"));
  }
  if (!first.clusters.empty())
    sentence +=
        fmt::format(" The top genes of {} split the samples into {}.", first.setting.method->name,
                    counted(std::ssize(distinct(first.clusters)), "cluster"));
  record.console.say(
      (result.all_genes ? "k-means against the classes, as means over panel sizes:\n" : "") +
      metrics_table(shown));
  record.conclude(sentence);
}

}  // namespace

void write_select(Record& record, const SelectSpec& spec, const SelectResult& result,
                  const Cohort& cohort) {
  record_results(record, result, cohort);
  write_features(record, result, cohort);
  if (!result.methods[0].clusters.empty()) write_clusters(record, result, cohort, spec.seed);
  for (const RankedGenes& genes : result.methods)
    draw_heat_maps(record, genes.setting.method->name, genes.profile, cohort);
}

}  // namespace cosift
