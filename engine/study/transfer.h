#pragma once

#include <optional>
#include <vector>

#include "engine/checks/outside_training.h"
#include "engine/cohort/cohort.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// How a model is carried over to a cohort that was measured otherwise than its training samples.
struct Transfer {
  /// `cohort` maps each gene from the cohort's own mean and deviation to those of training.
  Rescale rescale = Rescale::unsaid;
  /// On the root, to rescale each batch on its own: each sample's position in `batch_names`.
  std::vector<int> batches = {};
  Names batch_names = {};
  /// Gives its training mean to a gene that is absent, or constant in enough samples.
  bool fill_missing_genes = false;
  /// The rising features of the model that the cohort lacks. The matrix has no columns for them,
  /// and the later features move up.
  Indices absent = {};
  /// With the matrix's columns for its genes. Unless it was measured, one is inferred.
  TrainingProfile profile = {};
  Names covariates = {};        ///< What messages call them.
  bool may_lack_genes = false;  ///< Whether absent genes, and only those, get their mean unasked.
};

/// How a cohort's genes compare with the training samples'.
struct CohortFit {
  /// The median over the model's genes of |mean − training mean|, in training deviations, before
  /// any rescaling. None if the model has no gene with a known deviation.
  std::optional<double> shift = {};
  Indices filled = {};    ///< The model's features that got their training mean, in any batch.
  double lost_share = 0;  ///< Theirs, of Σ|std_weight|.
};

struct Transferred {
  PredictionTable predictions;  ///< Of this rank's samples.
  CohortFit fit = {};
  Names warnings = {};
  Findings findings = {};
};

/// Refuses what cannot be done, and adds what the user should know. The cohort's genes are named by
/// the model's features.
void review(const Transfer& transfer, const LinearModel& model, const Cohort& cohort, Names& notes,
            Names& warnings);

/// Collective. Refuses samples that are not on the model's scale. The warnings and findings are on
/// the root, which must have the cohort.
Transferred transferred(const Transfer& transfer, const LinearModel& model, const Cohort& cohort,
                        const Samples& samples);

}  // namespace cosift
