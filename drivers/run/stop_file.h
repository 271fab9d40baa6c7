#pragma once

#include <thread>

#include "engine/parallel/stop_token.h"

namespace cosift {

/// While it lives, asks for a stop once the file that COSIFT_STOP_FILE names exists. This reaches
/// the ranks under a launcher that passes no signal on. Without the variable it does nothing.
class StopFileWatch {
 public:
  /// `ranks` is how many processes watch the file.
  StopFileWatch(StopToken stop, int ranks);

 private:
  std::jthread thread_;
};

}  // namespace cosift
