#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <span>
#include <vector>

#include "engine/study/task.h"

namespace cosift {

// What tasks give and save, in forms that hold it exactly: for checkpoints, and between ranks.

using Bytes = std::vector<std::uint8_t>;

nlohmann::json packed(const TaskResult& result);
nlohmann::json packed(const SavedSteps& places);
TaskResult unpacked_result(const nlohmann::json& object);
SavedSteps unpacked_places(const nlohmann::json& object);
SavedState unpacked_state(const nlohmann::json& object);

Bytes encode(const TaskResult& result);
TaskResult decode(std::span<const std::uint8_t> bytes);

/// Collective. As the root has them.
SavedSteps places_from_root(const Communicator& comm, const SavedSteps& places);

}  // namespace cosift
