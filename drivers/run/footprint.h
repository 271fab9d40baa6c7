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
  double saved_by_borrowing() const { return is_borrowed_ ? shape_.matrix_bytes : 0; }

 private:
  double scoring_clusters(const Shape& shape) const;
  double results() const;
  double writing() const;

  std::vector<Setting> settings_;
  Workload workload_;
  Shape shape_;
  double classes_;  // Zero for other outcomes.
  double name_bytes_;
  bool is_borrowed_;
};

}  // namespace cosift
