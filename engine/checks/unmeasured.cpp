#include "engine/checks/unmeasured.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace cosift {

bool is_blank_row(const RowMatrix& matrix, Index row) {
  bool is_blank = true;
  matrix.with_row(row, [&](auto values) {
    // A few values may well be equal.
    double first = std::ssize(values) < std::max<Index>(matrix.columns(), 12) ? 0 : NAN;
    is_blank = std::ranges::none_of(values, [&](double value) {
      if (std::isnan(first)) first = value;
      return std::abs(value - first) > 0;
    });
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
  return {
      Finding::Kind::empty_sample, list_names(names), Finding::Action::uncalled,
      fmt::format(
          "made no prediction for {}, whose values are all zero, all missing or all the same: {}.",
          counted(std::ssize(empty), "empty sample"), list_names(names))};
}

Indices zero_filled_columns(const LinearModel& model, const TrainingProfile& profile,
                            const ObservedMoments& moments, Index count) {
  // A gene that some class lacks more often may be lacking in a whole cohort.
  constexpr double largest_share = 0.1;
  std::map<Index, double> known_shares;
  for (const ReferenceGene& gene : profile.genes) {
    if (profile.is_measured) known_shares[gene.column] = gene.zero_share;
  }
  // Among counts of cells, or genotypes, any gene may be zero in a sample.
  const auto never_zero = std::ranges::count(profile.genes, 0.0, &ReferenceGene::zero_share);
  const bool are_zeros_rare = 4 * never_zero > 3 * std::ssize(profile.genes);
  Indices columns;
  for (const TrainedGene& gene : trained_genes(model)) {
    const double zeros = moments.zeros[gene.feature];
    if (zeros == 0 || !(gene.deviation > 0)) continue;
    const double from_zero = std::abs(gene.mean) / gene.deviation;
    // Of other genes only the moments are known, which tell little unless zero is far away.
    const double share = known_shares.contains(gene.feature)    ? known_shares.at(gene.feature)
                         : from_zero > (are_zeros_rare ? 3 : 8) ? largest_share
                                                                : 1;
    const bool is_always_zero = zeros == real(count) && share <= largest_share &&
                                std::pow(std::max(share, 0.03), real(count)) < 1e-7;
    // As in one sample, or where cohorts from two platforms were joined.
    const bool is_often_zero = are_zeros_rare && from_zero > 8 && 4 * zeros >= real(count);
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
