#pragma once

#include <string>

#include "engine/base/checkpoint.h"
#include "engine/base/progress.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

/// The caller's hold on long work. With the default one the work just runs.
struct Control {
  Progress progress = {};
  Checkpoint checkpoint = {};
  StopToken stop = {};

  /// For the work between two shares of this one.
  Control between(double from, double to) const {
    return {progress.between(from, to), checkpoint, stop};
  }

  /// For a part of the work that keeps its own place.
  Control named(const std::string& name) const { return {progress, checkpoint.named(name), stop}; }

  /// For one of `count` equal steps, each of which keeps its own place.
  Control step(Index index, Index count) const {
    return {progress.step(index, count), checkpoint.named(std::to_string(index)), stop};
  }
};

}  // namespace cosift
