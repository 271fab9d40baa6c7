#pragma once

#include <string>

#include "engine/study/task.h"

namespace cosift {

/// A task's value from a checkpoint of format version 1, which holds lists of numbers by name.
TaskValue task_value_of_version1(const std::string& task, const SavedState& state);

}  // namespace cosift
