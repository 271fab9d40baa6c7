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
  Rescale rescale = Rescale::unsaid;
  std::string batch_column = {};
  bool fill_missing_genes = false;
};

struct NewSamples {
  Samples samples;
  Indices empty;  ///< As a PredictSpec has them.
};

/// The samples of DATA as a stored model needs them: its genes, its covariates and its outcome.
class NewCohort {
 public:
  /// Collective. Reads the annotations. The model must outlive it.
  NewCohort(const Job& job, const NewCohortOptions& options, const StoredModel& stored);
  NewCohort(const NewCohort&) = delete;
  NewCohort& operator=(const NewCohort&) = delete;

  /// Collective. This rank's rows. Refuses logarithms that the model would transform again.
  NewSamples read(const Job& job, const std::shared_ptr<Scratch>& scratch) const;

  const InputFile& file() const { return file_; }
  /// On the root. A sample whose class the model lacks is unlabelled.
  const Cohort& cohort() const { return cohort_; }
  /// On the root: the labels as the file has them, if any were asked for.
  const Names& given_labels() const { return given_labels_; }
  const Loading& loading() const { return loading_; }
  const Transfer& transfer() const { return transfer_; }

  /// What the model needs helps to tell a table's layout.
  static ReadOptions hints_of(const StoredModel& stored, const std::string& batch_column);

 private:
  void read_labels(Console& console, const LabelOptions& options);
  Indices empty_rows(const RowMatrix& raw, const Indices& rows) const;
  RowMatrix without_harmless_gaps(RowMatrix raw, const Indices& empty) const;
  void blank_codes(const Job& job, RowMatrix& raw) const;
  void check_logarithms(const Job& job, const RowMatrix& raw) const;

  const StoredModel& stored_;
  std::vector<double> real_numbers_;  // That are no codes for gaps.
  InputFile file_;
  Loading loading_;
  Indices rows_;
  Cohort cohort_;
  Names given_labels_;
  Transfer transfer_;
};

}  // namespace cosift
