#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/params.h"
#include "io/source/labels.h"

namespace cosift {

using Json = nlohmann::ordered_json;

/// JSON text in which bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = 2);

/// Text as it comes back from such JSON.
std::string as_stored(const std::string& text);

Json class_sizes_json(const Labels& labels);

/// Options or parameters, in order.
struct Fields {
  using Value = std::variant<bool, Index, double, std::string, Names>;
  std::vector<std::pair<std::string, Value>> items = {};

  static Fields of(const Params& params);
  /// From a JSON object; none from anything else.
  static Fields of(const Json& object);

  /// A value as text; empty if there is none.
  std::string text(const std::string& name) const;
  Json json() const;
};

}  // namespace cosift
