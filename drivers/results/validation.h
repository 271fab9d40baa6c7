#pragma once

#include "drivers/results/predictions.h"
#include "drivers/results/record.h"
#include "engine/study/validation.h"
#include "io/output/text_file.h"

namespace cosift {

/// Writes predictions.tsv and features.tsv of cross-validations, one after another.
class ValidationWriter {
 public:
  ValidationWriter(Record& record, const Cohort& cohort, const std::vector<double>& horizons = {});

  /// Also adds the details to `entry`, whose method names the rows.
  void add(ResultEntry& entry, const Validation& validation);
  /// Gives the report the samples of one of them, worst first.
  void list_samples_of(const std::string& method, const Validation& validation);
  void finish();

 private:
  void add_predictions(const std::string& method, Index number, const OutOfFold& repeat);
  void add_features(const std::string& method, const Validation& validation);

  Record& record_;
  const Cohort& cohort_;
  PredictionColumns columns_;
  TsvWriter predictions_;
  Table& features_;
  Index rows_ = 0;
};

}  // namespace cosift
