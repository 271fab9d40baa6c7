#pragma once

#include <vector>

#include "engine/study/study.h"
#include "io/cohort/loading.h"

namespace cosift {

enum class Holding : bool { in_memory, on_scratch };

/// The memory that a run will take, from its sizes alone. The `memory` benchmark compares it with
/// the peak of every method.
class Footprint {
 public:
  /// Collective. A run that only predicts has no settings.
  Footprint(const Communicator& comm, const Source& source, const Loading& loading,
            const Cohort& cohort, std::vector<Setting> settings, Workload workload);

  const Shape& shape() const { return shape_; }
  const Workload& workload() const { return workload_; }

  /// The peak bytes of a rank in a team of that size. `is_root` is for the root of all teams. A
  /// rank whose rows are on scratch can do without the method's copies of them.
  double of_rank(double team_size, bool is_root, Holding holding) const;
  /// What such a rank writes to scratch.
  double on_scratch(double team_size) const;
  /// The bytes of rows that it can read at a time, if so many are spare at its peak.
  double reading_block(double spare) const;
  /// What of that, summed over ranks that are threads in so many teams, they hold only once.
  double saved_by_threads(double threads, double teams) const;

 private:
  double scoring_clusters(const Shape& shape) const;
  double largest_result() const;
  double writing() const;

  std::vector<Setting> settings_;
  Workload workload_;
  Shape shape_;
  double classes_;  // Zero for other outcomes.
  double name_bytes_;
  double base_bytes_;
  double raw_bytes_ =
      0;              // Of the rows as they are read, if they are held beside what is made of them.
  bool is_borrowed_;  // Whether the run works on the caller's own array.
};

}  // namespace cosift
