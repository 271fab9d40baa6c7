#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/run/teams.h"
#include "io/input/covariates.h"
#include "io/input/gene_plan.h"
#include "io/input/labels.h"

namespace cosift {

/// What is known of each sample beside its expression values.
struct Clinical {
  std::vector<int> labels;
  std::vector<int> groups = {};
  std::vector<int> folds = {};  ///< The user's own.
  std::vector<double> weights = {};
  Covariates covariates = {};
};

/// The samples and genes of DATA that a command works on. Whatever has an entry for each sample
/// is on the root only, and so are names; `read` passes the former on to each team's root.
class Cohort {
 public:
  enum class LabelUse : bool { learning, scoring };

  /// Collective. Reads the annotations. For learning it leaves out the unlabelled samples, and
  /// refuses classes that cannot be learned.
  Cohort(const Context& context, LabelUse use);

  /// Collective. Reads this rank's rows of its team's copy.
  TrainingSet read(const Context& context, const Teams& teams);

  const InputFile& file() const { return file_; }
  Index samples() const { return samples_; }
  const std::string& sample_name(Index sample) const { return file_.sample_names()[rows_[sample]]; }
  const GenePlan& genes() const { return genes_; }
  const Names& classes() const { return classes_; }
  Labels labels() const { return {classes_, clinical_.labels}; }
  /// Meaningful with two classes.
  int positive() const { return positive_; }
  const Clinical& clinical() const { return clinical_; }
  const Names& fold_names() const { return fold_names_; }
  const std::vector<CovariateTerm>& covariates() const { return covariates_; }

  /// Warns of each class with fewer than `least` samples, saying why that matters.
  void warn_of_small_classes(Console& console, Index least, std::string_view consequence) const;

  /// On the root: of all but the expression values.
  std::uint64_t fingerprint() const;

 private:
  void choose_samples(const Context& context, LabelUse use);
  void read_clinical(const Arguments& arguments);
  void say_what_was_read(const Context& context) const;

  InputFile file_;
  GenePlan genes_;
  Index samples_ = 0;
  Indices rows_;
  Names classes_;
  int positive_ = 1;
  Clinical clinical_;
  Names fold_names_;
  std::vector<CovariateTerm> covariates_;
};

}  // namespace cosift
