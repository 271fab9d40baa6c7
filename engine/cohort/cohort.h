#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cohort/training_set.h"

namespace cosift {

/// What messages call a sample or a gene.
using NameOf = std::function<std::string(Index)>;

inline std::string by_number(Index number) {
  return std::to_string(number);
}

/// What is known of all samples beside their expression values. A list that is not empty has an
/// entry for each sample.
struct Cohort {
  Index samples = 0;
  Index genes = 0;  ///< That can be selected: columns that share a name count once.
  Outcome outcome = {};
  std::vector<int> folds = {};  ///< The user's own, as positions in `fold_names`.
  Names fold_names = {};
  Covariates covariates = {};
  std::string outcome_name = "the cohort";  ///< What messages call the source of the outcome.
  NameOf sample_name = by_number;
  NameOf gene_name = by_number;
  bool has_found_groups = false;  ///< Whether the checks, and not the user, made the groups.
  Names level_names = {};         ///< Of the strata, apart from the studies.
  Names study_names = {};
  Names covariate_columns = {};  ///< The annotations that were given as covariates.
  Names covariate_names = {};    ///< Of their terms, and those of the studies and the offset.
  Names covariate_levels = {};   ///< Empty for a number.
  Index study_terms = 0;         ///< How many of the covariates are the studies' intercepts.
  Indices references = {};       ///< As in a TrainingSet,
  bool has_offset = false;       ///< and so is this.

  Cohort subset(const Indices& positions) const;
  Names gene_names(const Indices& columns) const;
  Indices class_sizes() const;
  /// Whether any covariate is more than a study's intercept.
  bool has_own_covariates() const { return std::ssize(covariates) > study_terms; }
  /// "III", or with studies "TCGA/III".
  std::string stratum_name(int stratum) const;
  std::string study_name(int study) const;
  /// Empty for an outcome without classes.
  std::string class_name(int label) const {
    return outcome.classes.empty() ? "" : outcome.classes[label];
  }

  /// Refuses lists that do not fit the samples or the classes, and weights that make no sense.
  void check() const;
  /// Also refuses a lone sample.
  void check_comparable() const;
  /// Also refuses what no model can be learned from.
  void check_learnable() const;

  /// A warning for each class with fewer than `least` samples, saying why that matters.
  Names small_classes(Index least, std::string_view consequence) const;

  /// Collective. Gives the other ranks what the root has, but for the names.
  void broadcast(const Communicator& comm);

  /// Collective among the ranks that hold `rows`, whose root must have the cohort.
  TrainingSet training_set(const Samples& rows, std::uint64_t seed) const;
};

}  // namespace cosift
