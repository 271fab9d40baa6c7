#pragma once

#include <string>

#include "drivers/run/subset_input.h"
#include "engine/study/transfer.h"
#include "io/model/model_file.h"

namespace cosift {

struct NewCohortOptions {
  DataOptions data;
  LabelOptions labels = {};
  OutcomeColumns outcome = {};
  GeneOptions genes = {};
  SubsetOptions subset = {};
  bool rescale = false;
  std::string batch_column = {};
  bool fill_missing_genes = false;
};

/// The samples of DATA as a stored model needs them: its genes, its covariates and its outcome.
class NewCohort {
 public:
  /// Collective. Reads the annotations. The model must outlive it.
  NewCohort(const Job& job, const NewCohortOptions& options, const StoredModel& stored);
  NewCohort(const NewCohort&) = delete;
  NewCohort& operator=(const NewCohort&) = delete;

  /// Collective. This rank's rows.
  Samples read(const Job& job) const;

  const InputFile& file() const { return file_; }
  /// On the root. A sample whose class the model lacks is unlabelled.
  const Cohort& cohort() const { return cohort_; }
  /// On the root: the labels as the file has them, if any were asked for.
  const Names& given_labels() const { return given_labels_; }
  const Transfer& transfer() const { return transfer_; }

  /// What the model needs helps to tell a table's layout.
  static ReadOptions hints_of(const StoredModel& stored, const std::string& batch_column);

 private:
  void read_labels(Console& console, const LabelOptions& options);

  InputFile file_;
  Loading loading_;
  Indices rows_;
  Cohort cohort_;
  Names given_labels_;
  Transfer transfer_;
};

}  // namespace cosift
