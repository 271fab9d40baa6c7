#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace cosift {

/// What an iteration needs in order to go on, by name.
using SavedState = std::map<std::string, std::vector<double>>;

/// The states that the steps of one task have reached, by step; the same on all its ranks.
using SavedSteps = std::map<std::string, SavedState>;

struct CheckpointState {
  SavedSteps by_step;
  std::function<void()> after_saving;
};

/// Where one step of a task keeps its place, so that it can be resumed. The default one keeps
/// nothing.
class Checkpoint {
 public:
  Checkpoint() = default;
  /// The state must outlive it.
  explicit Checkpoint(CheckpointState& state) : state_(&state) {}

  /// Collective.
  void save(SavedState reached) const {
    if (state_ == nullptr) return;
    state_->by_step[step_] = std::move(reached);
    if (state_->after_saving) state_->after_saving();
  }

  /// What this step last saved, or null.
  const SavedState* saved() const {
    if (state_ == nullptr || !state_->by_step.contains(step_)) return nullptr;
    return &state_->by_step.at(step_);
  }

  /// That of a part of this step. The names are part of the checkpoint format.
  Checkpoint named(const std::string& name) const {
    Checkpoint inner = *this;
    inner.step_.append("/").append(name);
    return inner;
  }

 private:
  CheckpointState* state_ = nullptr;
  std::string step_;
};

}  // namespace cosift
