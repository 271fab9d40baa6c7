#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "drivers/run/input.h"
#include "drivers/run/subset_input.h"
#include "drivers/run/teams.h"
#include "drivers/run/transform_choice.h"
#include "engine/cohort/cohort.h"
#include "io/cohort/gene_plan.h"
#include "io/cohort/sites.h"

namespace cosift {

/// What makes a cohort of a file. An annotation that is not used has an empty name.
struct CohortOptions {
  /// For learning, unlabelled samples are left out, and so is a class of one sample.
  enum class LabelUse : bool { learning, scoring };

  DataOptions data;
  LabelUse use;
  LabelOptions labels = {};
  OutcomeColumns outcome = {};  ///< In place of labels.
  std::string positive = {};
  std::string group_column = {};
  std::string fold_column = {};
  std::string weight_column = {};
  Names covariates = {};
  Names categorical = {};
  GeneOptions genes = {};
  Transform transform = Transform::automatic;
  bool allow_missing = false;
  SubsetOptions subset = {};
  bool checks = true;
  bool independent = false;
  std::string strata_column = {};
  std::string study_column = {};
  std::string offset_column = {};
};

/// The samples and genes of DATA that a command works on. Names are on the root only, and so is
/// whatever has an entry for each sample until `read` passes it on to each team's root.
class CohortFile {
 public:
  /// Collective. Reads the annotations.
  CohortFile(const Job& job, const CohortOptions& options);
  CohortFile(const CohortFile&) = delete;
  CohortFile& operator=(const CohortFile&) = delete;

  /// Collective. Settles an automatic transform from a few of the file's samples. Otherwise `read`
  /// does so from the same ones, which spares a second reading.
  void settle_transform(const Job& job);

  /// Collective. Reads this rank's rows of its team's copy, and checks them. That may take genes
  /// and samples from the cohort, and give it groups.
  Samples read(const Job& job, const Teams& teams, std::shared_ptr<Scratch> scratch);

  const InputFile& file() const { return file_; }
  const Cohort& cohort() const { return cohort_; }
  const GenePlan& genes() const { return genes_; }
  const std::vector<CovariateTerm>& covariates() const { return covariates_; }
  const Sites& sites() const { return sites_; }
  Duplicates duplicates() const { return options_.genes.duplicates; }
  /// On the root, once an automatic transform is settled.
  const std::optional<TransformChoice>& transform_choice() const { return transform_choice_; }

  /// On the root: of all but the expression values.
  std::uint64_t fingerprint() const;

 private:
  void choose_samples(Console& console, const CohortOptions& options);
  void choose_by_outcome(Console& console, const OutcomeColumns& columns);
  void read_clinical(const CohortOptions& options);
  void plan_genes(const Job& job);
  Indices rows_of_rank(const Communicator& team) const;
  void choose_transform(const Job& job, const ValueSurvey& values);
  RowMatrix read_checked(const Job& job, const Communicator& team, const Indices& rows,
                         const Progress& progress);
  Samples load_rows(const Job& job, const Communicator& team, const Indices& rows,
                    const Progress& progress);
  Samples checked(const Job& job, const Teams& teams, const Samples& samples);
  void say_what_was_read(Console& console) const;

  CohortOptions options_;
  InputFile file_;
  GenePlan genes_;
  std::optional<TransformChoice> transform_choice_;
  std::shared_ptr<Scratch> scratch_;  // If the rows go there.
  Indices rows_;
  Cohort cohort_;
  std::vector<CovariateTerm> covariates_;
  Sites sites_;
};

}  // namespace cosift
