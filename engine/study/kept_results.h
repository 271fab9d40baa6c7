#pragma once

#include <map>

#include "engine/study/task.h"

namespace cosift {

/// The results that a runner holds in memory: the first ones, until they fill a small allowance.
/// It must come by the others anew when they are asked for.
class KeptResults {
 public:
  static constexpr Index allowance = Index{8} << 20;  ///< Bytes; the last result may pass it.

  /// For a runner that has no other way to come by them.
  static KeptResults unlimited();

  void offer(Index task, TaskResult result);
  /// Null if it was not kept.
  const TaskResult* find(Index task) const;

 private:
  std::map<Index, TaskResult> results_;
  Index room_ = allowance;
};

}  // namespace cosift
