#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/training_profile.h"
#include "engine/models/linear_model.h"
#include "engine/models/study_scales.h"
#include "io/cohort/gene_plan.h"
#include "io/cohort/input_file.h"
#include "io/cohort/loading.h"
#include "io/cohort/sites.h"
#include "io/hdf5/node.h"
#include "io/output/staging.h"

namespace cosift {

/// One of the training file's features, from which a model's feature is made.
struct FeatureSource {
  Index feature;      ///< A position in StoredModel::features.
  std::string id;     ///< Its name in the training file.
  Index occurrence;   ///< Which of the features with that ID, from 0,
  Index occurrences;  ///< and how many there were.
};

/// How to read a file for a model. The matrix has the columns of `names`, and then those of the
/// profile's other genes.
struct ModelPlan : GenePlan {
  TrainingProfile profile = {};  ///< With the matrix's columns.
};

/// All that `predict` needs. The model's features are positions in `features`.
struct StoredModel {
  std::string method;
  std::string params;  ///< A JSON object, kept for the record.
  Names classes;
  Names features;
  LinearModel model;
  std::vector<FeatureSource> sources = {};
  std::vector<CovariateTerm> covariates = {};
  Duplicates duplicates = Duplicates::refuse;
  Transform transform = Transform::none;
  Names counted = {};       ///< The IDs that a sample's total covers.
  double target_total = 0;  ///< What each sample is scaled to, if it is.
  bool impute = false;
  /// The options that the training file was read with, by name. Older models have none.
  std::map<std::string, std::string> reading = {};
  Index columns = 0;  ///< Of the training data, for data without names. Zero in older models.
  /// Whether those columns are known not to be numbered as a package numbers unnamed ones.
  bool has_own_names = false;
  std::string class_type = {};  ///< What a package's classes were, if not text: "int64", "bool".
  /// Its columns are positions in `features`, continued by `other_genes`. Older models have none.
  TrainingProfile profile = {};
  Names other_genes = {};
  /// Whether the transform was applied to values as small as logarithms.
  bool had_small_values = false;
  std::vector<double> gap_codes = {};  ///< The values that stood for gaps in the training matrix.
  /// For each of `counted`, its share of the training counts. Older models have none.
  std::vector<double> count_shares = {};
  /// Whether totals cover the model's own features alone. `counted` then has the IDs of `sources`.
  bool has_panel_totals = false;
  Sites sites = {};
  StudyScales study_scales = {};  ///< For `features`.
  std::optional<LinearModel> without_genes =
      {};             ///< Of the covariates alone. Older models have none.
  Index samples = 0;  ///< In training. Zero in older models.

  /// The annotations that every new sample must have.
  Names needed_columns() const;
  /// The studies' scales for the columns of a file that lacks some rising features.
  StudyScales scales_without(const Indices& absent) const;

  /// Takes the model and the profile on the plan's columns, and keeps only the features that they
  /// use, also in `study_scales`.
  void adopt(LinearModel fitted, TrainingProfile measured, const GenePlan& plan,
             const Names& file_ids);

  /// How to read those of the model's features that a file has, under the options' map and
  /// conditions. Unless `may_lack`, refuses a file that lacks some, except for a model of
  /// counts that keeps most of its weight.
  ModelPlan plan_for(const InputFile& file, const GeneOptions& options, bool may_lack) const;
};

void write_model(const StagedFile& file, const StoredModel& stored);

/// Refuses a file that is not a model, is damaged, or is of a newer format.
StoredModel read_model(const std::filesystem::path& file);
StoredModel read_model(const hdf5::Node& root);

}  // namespace cosift
