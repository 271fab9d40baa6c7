#pragma once

#include <span>
#include <vector>

#include "engine/models/ladder/candidate.h"
#include "engine/models/standardisation.h"
#include "engine/parallel/control.h"

namespace cosift {

/// Of the whole numbers in the products.
int digits_for(double samples, double genes, double classes, double tolerance);

/// Ridge models on ever fewer genes, each with priors that follow the weights of the one before.
/// Several descents, each on its own rows of one training set, go down side by side. Their margins
/// cover all of the set's samples, and are in its standardised units. All members that are not
/// const are collective.
class Descents {
 public:
  /// Collective. Fits each one's null model, and stands above the first rung.
  Descents(const TrainingSet& training, const Standardisation& units,
           const std::vector<Indices>& own_rows, double tolerance, StopToken stop);

  /// Keeps each one's `size` strongest genes, if it has more, and solves at a level; or takes those
  /// solutions from the checkpoint. With a `stand_in`, the first's problem is solved on its rows.
  void step_to(Index size, double level, const Control& control, Descents* stand_in = nullptr);

  /// Gives each one these genes, with even shares of the prior variance. A gene that stays keeps
  /// its weights, and the margins remain those of the last solution.
  void move_to(const std::vector<Indices>& genes);
  void solve(double level, StopToken stop);

  /// From here on the last descent is not solved, and takes the first's solutions.
  void let_last_follow() { is_following_ = true; }
  /// Ends that. Solves the problem of one of those on the last's own rows, starting from it.
  Candidate refit(const Candidate& start, const Control& control);

  /// Sets all weights to zero.
  void restart();
  /// Takes the given solutions for the present ones. Rough margins have about 12 bits.
  void adopt(const std::vector<Candidate>& candidates, bool is_rough = false);

  Index count() const { return std::ssize(fits_); }
  const LimitedMatrix& matrix() const { return z_; }
  const Matrix& fixed_terms() const { return fixed_; }
  /// All genes that vary, centred on one's rows.
  const CentredGenes& all_genes(Index descent) const { return all_genes_[descent]; }
  /// The coefficients of the fixed terms alone, which give η₀.
  const Matrix& null_model(Index descent) const { return fits_[descent].null_terms; }
  /// The present problem, whose offsets are η₀.
  const RidgeFit& fit(Index descent) const { return fits_[descent]; }
  std::vector<Candidate> candidates() const;
  double tolerance() const { return tolerance_; }
  bool converged() const { return converged_; }

 private:
  Range solved() const { return {0, count() - (is_following_ ? 1 : 0)}; }
  std::vector<std::span<RidgeFit>> batches();
  void set_variances(double level);
  void set_variances(Index descent, Vector variances);
  void save(const Checkpoint& checkpoint, Range descents) const;
  bool restore(const Checkpoint& checkpoint, Range descents);
  void fit_null_models(const Standardisation& units, StopToken stop);

  LimitedMatrix z_;
  Matrix fixed_;
  double tolerance_;
  double budget_;  // At level 1, the sum of the genes' variances over the root of their number.
  Vector penalty_factors_;  // Of all genes that vary.
  std::vector<CentredGenes> all_genes_;
  std::vector<RidgeFit> fits_;
  std::vector<double> own_fixed_steps_;
  std::vector<Indices> genes_;  // Of each fit, among all.
  std::vector<Array> shares_;   // Of the prior variance, for each of those; in any unit.
  bool is_following_ = false;
  bool converged_ = true;
};

}  // namespace cosift
