#pragma once

#include "drivers/commands/command.h"
#include "engine/methods/method.h"
#include "io/input/input_file.h"
#include "io/input/labels.h"

namespace cosift {

/// The labelled samples of DATA that a supervised command works on. Names are on the root only.
class Cohort {
 public:
  /// Collective. Reads the annotations and refuses classes that cannot be learned.
  explicit Cohort(const Context& context);

  /// Collective. Reads this rank's rows.
  TrainingSet read(const Context& context) const;

  Index samples() const { return std::ssize(rows_); }
  Index features() const { return file_.source().features(); }
  const std::string& sample_name(Index sample) const { return file_.sample_names()[rows_[sample]]; }
  const Names& feature_names() const { return file_.feature_names(); }
  const Labels& labels() const { return labels_; }
  /// Meaningful with two classes.
  int positive() const { return positive_; }

  /// Warns of each class with fewer than `least` samples, saying why that matters.
  void warn_of_small_classes(Console& console, Index least, std::string_view consequence) const;

 private:
  void choose_samples(const Context& context);

  InputFile file_;
  Indices rows_;
  Labels labels_;
  int positive_ = 1;
};

/// Reads --label and applies --classes, for every sample of the file.
Labels chosen_labels(const Arguments& arguments, const InputFile& file);

/// "ALL 27, AML 11".
std::string describe_classes(const Labels& labels);

}  // namespace cosift
