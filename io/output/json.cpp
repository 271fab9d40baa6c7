#include "io/output/json.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace cosift {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string as_stored(const std::string& text) {
  return Json::parse(json_text(text));
}

Json class_sizes_json(const Labels& labels) {
  const Indices sizes = labels.class_sizes();
  Json::object_t json;
  // Appended directly: looking each name up would be quadratic on a column of IDs.
  for (std::size_t c = 0; c < sizes.size(); ++c) json.emplace_back(labels.classes[c], sizes[c]);
  return json;
}

Fields Fields::of(const Params& params) {
  Fields fields;
  for (const std::string& name : params.names()) {
    std::visit([&](const auto& value) { fields.items.emplace_back(name, value); },
               params.values().at(name));
  }
  return fields;
}

Fields Fields::of(const Json& object) {
  Fields fields;
  if (!object.is_object()) return fields;
  for (const auto& [name, value] : object.items()) {
    fields.items.emplace_back(name, value.is_boolean()          ? Value(value.get<bool>())
                                    : value.is_number_integer() ? Value(value.get<Index>())
                                    : value.is_number()         ? Value(value.get<double>())
                                    : value.is_array()          ? Value(value.get<Names>())
                                                                : Value(value.get<std::string>()));
  }
  return fields;
}

std::string Fields::text(const std::string& name) const {
  const auto item = std::ranges::find(items, name, &decltype(items)::value_type::first);
  if (item == items.end()) return "";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, item->second);
}

Json Fields::json() const {
  Json object = Json::object();
  for (const auto& item : items)
    std::visit([&](const auto& value) { object[item.first] = value; }, item.second);
  return object;
}

}  // namespace cosift
