#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>

#include "drivers/cli/arguments.h"
#include "engine/evaluate/metrics.h"
#include "io/input/labels.h"

namespace cosift {

using Json = nlohmann::ordered_json;

/// JSON text in which bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = 2);

Json params_json(const Params& params);
Json class_sizes_json(const Labels& labels);
Json options_json(const Arguments& arguments);

/// An entry of `results`.
Json result_json(const std::string& method, const Json& params, bool converged,
                 const Metrics& metrics);

/// The summary.json of a folder. Refuses one that is not cosift's, or is of a newer format.
Json read_summary(const std::filesystem::path& folder);

constexpr int summary_format_version = 1;

}  // namespace cosift
