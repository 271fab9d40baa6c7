#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "engine/evaluate/selection.h"
#include "engine/study/cross_validation.h"

namespace cosift {

/// One trial of a sweep on one outer fold.
struct NestedFold {
  FoldResult outer;
  Metrics inner;  ///< Of its cross-validation within the training rows.
};

/// One trial of a sweep that is scored by clustering.
struct ScoredTrial {
  Metrics metrics;  ///< With those of one try of random genes, as random_accuracy and so on.
  bool converged = true;
  Indices top = {};
  std::vector<double> scores = {};  ///< Of `top`.
};

/// What a task can give. Checkpoints store the position in this list: add to its end.
using TaskValue =
    std::variant<std::monostate, Fit, FoldResult, Metrics, NestedFold, ScoredTrial, Selection>;

/// What a finished task gave, or why it failed.
struct TaskResult {
  TaskValue value;
  std::string failure = {};

  template <class Value>
  Value take() {
    return std::get<Value>(std::move(value));
  }
};

/// A part of a study that one team of ranks does alone.
struct Task {
  std::string name;  ///< Of its checkpoint: unique, and the same at any rank count.
  /// Collective within a team. The value counts as the team's root has it.
  std::function<TaskValue(const Control&)> run;
  bool may_fail = false;  ///< Whether its failure is a result, and not the end of the study.
  int revision = 1;       ///< Of its method. Saved work of another revision is done again.

  /// Collective within a team.
  TaskResult attempt(const Control& control) const {
    try {
      return {run(control)};
    } catch (const Error& error) {
      if (!may_fail || error.kind() == Error::Kind::stopped) throw;
      return {{}, error.what()};
    }
  }
};

/// Collective. Calls `take` on the root with the results of the tasks at some positions, one at a
/// time and in that order, so that they need never be in memory together.
using TaskResults = std::function<void(
    const Indices& positions, const std::function<void(Index position, const TaskResult&)>& take)>;

/// Collective. Runs tasks, at once or as their results are asked for. They must outlive those.
using TaskRunner = std::function<TaskResults(const std::vector<Task>&)>;

}  // namespace cosift
