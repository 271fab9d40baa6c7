#pragma once

#include <functional>
#include <utility>

#include "engine/base/index.h"

namespace cosift {

/// Tells a listener what share of some work is done. The default one has no listener.
class Progress {
 public:
  Progress() = default;
  explicit Progress(std::function<void(double)> listener) : listener_(std::move(listener)) {}

  void report(double share) const {
    if (listener_) listener_(begin_ + share * (end_ - begin_));
  }

  void report(Index done, Index total) const { report(real(done) / real(total)); }

  /// The progress of the work between two shares of this one.
  Progress between(double from, double to) const {
    Progress inner = *this;
    inner.begin_ = begin_ + from * (end_ - begin_);
    inner.end_ = begin_ + to * (end_ - begin_);
    return inner;
  }

  /// The progress of one of `count` equal steps.
  Progress step(Index index, Index count) const {
    return between(real(index) / real(count), real(index + 1) / real(count));
  }

 private:
  std::function<void(double)> listener_;
  double begin_ = 0;
  double end_ = 1;
};

}  // namespace cosift
