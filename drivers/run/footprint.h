#pragma once

#include <vector>

#include "drivers/run/cohort_file.h"
#include "engine/study/study.h"

namespace cosift {

/// The memory that a run will take, from its sizes alone. The `memory` benchmark compares it with
/// the peak of every method.
class Footprint {
 public:
  Footprint(const CohortFile& input, std::vector<Setting> settings, Workload workload);

  /// The peak bytes of a rank in a team of that size. `is_root` is for the root of all teams.
  double of_rank(double team_size, bool is_root) const;
  /// What of that, summed over ranks that are threads in so many teams, they hold only once.
  double saved_by_threads(double threads, double teams) const;
  /// What the caller's own array saves, where the run works on it in place.
  double saved_by_borrowing() const { return is_borrowed_ ? matrix_bytes_ : 0; }

 private:
  double squares(double count) const;
  double ladder_folds() const;
  double held_out_rungs() const;
  double descents(double team_size) const;
  double copied(const Setting& setting, double team_size) const;
  double terms_of(const Setting& setting) const;
  double companions(const Setting& setting, double team_size) const;
  double solving(const Setting& setting, double team_size) const;
  double scoring_clusters() const;
  double results() const;
  double writing() const;

  std::vector<Setting> settings_;
  Workload workload_;
  double samples_;
  double genes_;
  double classes_;  // Zero for other outcomes.
  double parts_;    // Of a model.
  double matrix_bytes_;
  double name_bytes_;
  bool is_sparse_;
  bool is_borrowed_;
};

}  // namespace cosift
