#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// What an iteration needs in order to go on, by name.
using SavedState = std::map<std::string, std::vector<double>>;

/// The states that the steps of one task have reached; the same on all its ranks.
struct Bookmarks {
  std::map<std::string, SavedState> by_step;
  std::function<void()> after_saving;
};

/// Tells a listener what share of some work is done, and keeps the work's place so that it can be
/// resumed. The default one does neither.
class Progress {
 public:
  Progress() = default;
  explicit Progress(std::function<void(double)> listener) : listener_(std::move(listener)) {}

  void report(double share) const {
    if (listener_) listener_(begin_ + share * (end_ - begin_));
  }

  void report(Index done, Index total) const {
    report(static_cast<double>(done) / static_cast<double>(total));
  }

  Progress keeping(Bookmarks& bookmarks) const {
    Progress kept = *this;
    kept.bookmarks_ = &bookmarks;
    kept.step_name_.clear();
    return kept;
  }

  void save(SavedState state) const {
    if (bookmarks_ == nullptr) return;
    bookmarks_->by_step[step_name_] = std::move(state);
    if (bookmarks_->after_saving) bookmarks_->after_saving();
  }

  /// What this step last saved, or null.
  const SavedState* saved() const {
    if (bookmarks_ == nullptr || !bookmarks_->by_step.contains(step_name_)) return nullptr;
    return &bookmarks_->by_step.at(step_name_);
  }

  /// The progress of the work between two shares of this one.
  Progress between(double from, double to) const {
    Progress inner = *this;
    inner.begin_ = begin_ + from * (end_ - begin_);
    inner.end_ = begin_ + to * (end_ - begin_);
    return inner;
  }

  /// The same for a part of the work that has its own saved state.
  Progress named(const std::string& name) const {
    Progress inner = *this;
    inner.step_name_.append("/").append(name);
    return inner;
  }

  /// The progress of one of `count` equal steps, each of which has its own saved state.
  Progress step(Index index, Index count) const {
    return between(real(index) / real(count), real(index + 1) / real(count))
        .named(std::to_string(index));
  }

 private:
  std::function<void(double)> listener_;
  Bookmarks* bookmarks_ = nullptr;
  std::string step_name_;
  double begin_ = 0;
  double end_ = 1;
};

}  // namespace cosift
