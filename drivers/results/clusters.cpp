#include "drivers/results/clusters.h"

#include <map>
#include <utility>

#include "drivers/results/cuts.h"
#include "engine/evaluate/even_choice.h"
#include "io/output/text_file.h"

namespace cosift {
namespace {

std::string label_of(const Cohort& cohort, int label) {
  if (cohort.outcome.classes.empty()) return "";
  return label == unlabelled ? "unlabelled" : cohort.outcome.classes[label];
}

void draw_map(Record& record, const RankedGenes& genes, const std::vector<int>& labels,
              const Cohort& cohort, std::uint64_t seed) {
  const Selection& selection = genes.selection;
  // A checkpoint does not say which samples its plane has, so they are drawn again.
  const Indices samples = even_sample(labels, std::ssize(selection.plane_labels), seed);
  if (pick(labels, samples) != selection.plane_labels) return;
  if (std::ssize(samples) < cohort.samples)
    note_cut(record, "cluster_map", cohort.samples,
             fmt::format("It has {} of the {} samples; clusters.tsv has all.", samples.size(),
                         cohort.samples));
  for (std::size_t k = 0; k < samples.size(); ++k) {
    record.table("cluster_map", {"method", "sample", "first", "second", "cluster"})
        .add(genes.setting.method->name, cohort.sample_name(samples[k]),
             selection.ranking.plane[2 * k], selection.ranking.plane[2 * k + 1],
             genes.clusters[samples[k]] + 1);
  }
}

}  // namespace

void write_clusters(Record& record, const SelectResult& result, const Cohort& cohort,
                    std::uint64_t seed) {
  const std::vector<int> labels = cohort.outcome.labels.empty()
                                      ? std::vector(cohort.samples, unlabelled)
                                      : cohort.outcome.labels;
  const Index methods = std::ssize(result.methods);
  const Names header{"sample", "cluster", "method"};
  TsvWriter file(record.folder.file("clusters.tsv"), header);
  Table& listed = record.table("clusters", concatenated(header, {"label"}));
  for (const RankedGenes& genes : result.methods) {
    const std::string& method = genes.setting.method->name;
    std::map<std::pair<int, int>, Index> counts;
    for (Index i = 0; i < cohort.samples; ++i) {
      file.add(cohort.sample_name(i)).add(Index{genes.clusters[i] + 1}).add(method).end_row();
      ++counts[{labels[i], genes.clusters[i]}];
    }
    for (const auto& [cell, count] : counts) {
      record.table("cluster_sizes", {"method", "label", "cluster", "samples"})
          .add(method, label_of(cohort, cell.first), cell.second + 1, count);
    }
    for (const Index i : even_sample(genes.clusters, most_samples_listed / methods, seed))
      listed.add(cohort.sample_name(i), genes.clusters[i] + 1, method, label_of(cohort, labels[i]));
    draw_map(record, genes, labels, cohort, seed);
  }
  file.finish();
  if (listed.size() < methods * cohort.samples)
    note_cut(record, "clusters", methods * cohort.samples,
             "They are drawn evenly from the clusters.");
}

}  // namespace cosift
