#pragma once

#include <vector>

#include "engine/checks/sample_memory.h"
#include "engine/cohort/cohort.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// The values that a gene or a covariate had in training.
struct UsualValues {
  double mean = 0;
  double deviation = 0;
  double low = 0;
  double high = 0;

  /// How many deviations a value lies beyond the range; negative within it.
  double excess(double value) const;
};

struct ReferenceGene {
  static constexpr Index absent = -1;

  Index column = absent;
  /// The range covers two deviations, and nine in ten of the samples of each class.
  UsualValues usual = {};
  double zero_share = 1;  ///< In the class that has the most zeros.
  double influence = 0;   ///< Σ|std_weight| for one of the model's strongest genes; otherwise zero.
};

/// What a model keeps of its training samples, to tell whether new ones are like them. Its size is
/// bounded, and it is the same at any rank count.
struct TrainingProfile {
  /// The model's strongest genes, and then some of the others. A rare class may be extreme in all
  /// of the former, but only another platform moves the latter too.
  std::vector<ReferenceGene> genes = {};
  std::vector<UsualValues> covariates = {};  ///< With their whole range.
  bool is_measured = false;                  ///< Otherwise it was inferred from the model alone.
  bool has_fractions = false;
  bool has_blank_samples = false;  ///< With a zero in each of `genes`.
  SampleMemory by_all_genes = {};
  SampleMemory by_strongest = {};  ///< For a file that lacks some of the other genes.

  /// Collective. It is on the root, which must have the cohort and the model. `first_duplicate` is
  /// as in a Preparation.
  static TrainingProfile of(const LinearModel& model, const Cohort& cohort, const Samples& samples,
                            const Indices& first_duplicate = {});

  /// For a model that was stored without one.
  static TrainingProfile inferred_from(const LinearModel& model);

  Index strongest_count() const;
};

/// Turns a sample's values of the first genes of a profile into its sketch.
class Sketcher {
 public:
  Sketcher(const TrainingProfile& profile, Index genes);

  Sketch operator()(std::span<const double> values) const;

 private:
  std::vector<double> means_;
  std::vector<double> scales_;
};

/// Reads a sample's values of the reference genes, in their order. An absent gene's is NaN.
class ReferenceReader {
 public:
  ReferenceReader(const std::vector<ReferenceGene>& genes, RowMatrix matrix);

  const std::vector<double>& operator()(Index row);

 private:
  RowMatrix matrix_;
  Indices order_;  // The genes that are present, by their columns.
  Indices columns_;
  std::vector<double> read_;
  std::vector<double> values_;
};

}  // namespace cosift
