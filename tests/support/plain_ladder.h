#pragma once

#include <vector>

#include "tests/support/whole_cohort.h"

// The ladder as docs/ladder.md states it: dense, on one rank, and solved by Newton's method.
// Margins cover all samples, and two classes have two.

namespace cosift::test {

Eigen::RowVectorXd class_shares(const WholeCohort& cohort);

/// The same cohorts with a few values far beyond the limits.
std::vector<WholeCohort> with_outliers(std::vector<WholeCohort> cohorts);

struct PlainDescent {
  /// Learns from some rows, on the first rung and then those of the `lower` sizes.
  PlainDescent(const WholeCohort& cohort, const Indices& own_rows, const Indices& lower);

  /// The margins of a panel.
  Matrix solve_evenly(const Indices& genes) const;

  Indices rows;
  WholeCohort own;
  Matrix columns;  ///< The limited genes, centred on its rows; then the fixed terms.
  Indices fixed;
  double c = 1;
  Matrix null;
  std::vector<Matrix> margins;  ///< For each solve.
  std::vector<Indices> orders;  ///< Of its genes.

 private:
  Matrix solve(const Indices& genes, const Array& shares, double level) const;
};

struct PlainScore {
  double slope;
  double loss;
  Matrix margins;  ///< Held out, with η₀.
};

struct PlainLadder {
  PlainLadder(WholeCohort whole, const std::vector<int>& fold_of, const Indices& lower);

  /// Σ w·a·m.
  Matrix sum(const PlainDescent& descent) const;
  /// By trying every gene at each step. The shortlist is all genes.
  Indices panel(const PlainDescent& descent, Index size) const;
  PlainScore panel_score(Index size) const;

  WholeCohort cohort;
  std::vector<Split> splits;
  std::vector<PlainDescent> descents;  ///< Of each fold, then of all rows.
  std::vector<PlainScore> scores;      ///< For each solve.
  Array weights;
  double null_loss;

 private:
  template <class MarginsOf>
  Matrix pooled(MarginsOf margins_of) const;
  PlainScore score(const Matrix& margins) const;
};

}  // namespace cosift::test
