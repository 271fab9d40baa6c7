#include "engine/checks/unmeasured.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace cosift {

bool is_blank_row(const RowMatrix& matrix, Index row) {
  bool is_blank = true;
  matrix.with_row(row, [&](auto values) {
    is_blank = std::ranges::none_of(values, [](double value) { return std::abs(value) > 0; });
  });
  return is_blank;
}

bool are_zeros_a_failure(const TrainingProfile& profile, Index genes) {
  constexpr Index many_genes = 20;
  double chance = 1;
  for (const ReferenceGene& gene : profile.genes)
    chance *= gene.influence > 0 ? gene.zero_share : 1;
  return !profile.has_blank_samples && (genes >= many_genes || (genes > 1 && chance < 1e-3));
}

Finding no_call_for_empty(const Cohort& cohort, const Indices& empty) {
  Names names;
  for (const Index i : empty) names.push_back(cohort.sample_name(i));
  return {Finding::Kind::empty_sample, list_names(names), Finding::Action::uncalled,
          fmt::format("made no prediction for {}, with only zeros or missing values: {}.",
                      counted(std::ssize(empty), "empty sample"), list_names(names))};
}

Indices zero_filled_columns(const LinearModel& model, const TrainingProfile& profile,
                            const ObservedMoments& moments, Index count) {
  std::map<Index, double> known_shares;
  for (const ReferenceGene& gene : profile.genes) {
    if (profile.is_measured) known_shares[gene.column] = gene.zero_share;
  }
  const bool had_no_zeros =
      std::ranges::all_of(profile.genes, [](const auto& gene) { return gene.zero_share == 0; });
  Indices columns;
  for (const TrainedGene& gene : trained_genes(model)) {
    const double zeros = moments.zeros[gene.feature];
    if (zeros == 0 || !(gene.deviation > 0)) continue;
    const double from_zero = std::abs(gene.mean) / gene.deviation;
    // By Cantelli's inequality, a gene two deviations from zero has at most a fifth of zeros.
    const double share = known_shares.contains(gene.feature) ? known_shares.at(gene.feature)
                         : had_no_zeros && from_zero > 2     ? 0.2
                                                             : 1;
    // A gene that some class mostly lacks may be lacking in a whole cohort.
    const bool is_always_zero = zeros == real(count) && share <= 0.25 &&
                                std::pow(std::max(share, 0.05), real(count)) < 1e-6;
    // As where cohorts from two platforms were joined.
    const bool is_often_zero = from_zero > 8 && 4 * zeros >= real(count);
    if (is_always_zero || is_often_zero) columns.push_back(gene.feature);
  }
  return columns;
}

Finding zero_filled_finding(const Names& genes) {
  return {Finding::Kind::zero_filled_genes, list_names(genes), Finding::Action::warned,
          fmt::format("many or all samples have a zero in {} of the model that had few or none in "
                      "training: {}. If those were not measured, the predictions are wrong: add "
                      "⟦missing-genes=mean⟧, or where only some samples lack them, mark them as "
                      "missing and add ⟦impute=mean⟧.",
                      counted(std::ssize(genes), "gene"), list_names(genes))};
}

}  // namespace cosift
