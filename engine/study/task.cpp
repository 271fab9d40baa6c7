#include "engine/study/task.h"

namespace cosift {

TaskResult Task::attempt(const Control& control) const {
  try {
    return {run(control)};
  } catch (const Error& error) {
    if (!may_fail || error.kind() == Error::Kind::stopped) throw;
    return {{}, error.what()};
  }
}

}  // namespace cosift
