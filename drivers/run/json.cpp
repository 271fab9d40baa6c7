#include "drivers/run/json.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <fstream>
#include <optional>
#include <variant>

#include "io/input/readable.h"
#include "io/version.h"

namespace cosift {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Json params_json(const Params& params) {
  Json json = Json::object();
  for (const std::string& name : params.names()) {
    std::visit([&](const auto& value) { json[name] = value; }, params.values().at(name));
  }
  return json;
}

Json class_sizes_json(const Labels& labels) {
  const Indices sizes = labels.class_sizes();
  Json::object_t json;
  // Appended directly: looking each name up would be quadratic on a column of IDs.
  for (std::size_t c = 0; c < sizes.size(); ++c) json.emplace_back(labels.classes[c], sizes[c]);
  return json;
}

Json options_json(const Arguments& arguments) {
  Json options = Json::object();
  for (const std::string& operand : arguments.syntax().operands) {
    options[lower_case(operand)] = arguments.text(operand);
  }
  for (const OptionSpec& option : arguments.syntax().options) {
    if (!arguments.has(option.name)) continue;
    const std::string& text = arguments.text(option.name);
    const std::optional<double> number = parse_number(text);
    if (option.use == OptionSpec::Use::repeatable) {
      options[option.name] = arguments.all(option.name);
    } else if (option.is_flag()) {
      options[option.name] = true;
    } else if (option.value_name == "N" && number) {
      options[option.name] = static_cast<Index>(*number);
    } else {
      options[option.name] = text;
    }
  }
  return options;
}

Json result_json(const std::string& method, const Json& params, bool converged,
                 const Metrics& metrics) {
  Json result{
      {"method", method}, {"params", params}, {"converged", converged}, {"metrics", metrics}};
  // A count is written as a whole number.
  if (const auto count = metrics.find("selected");
      count != metrics.end() && count->second == std::floor(count->second)) {
    result["metrics"]["selected"] = static_cast<Index>(count->second);
  }
  return result;
}

Json read_summary(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "summary.json";
  require_readable(file);
  Json summary = Json::parse(std::ifstream(file), nullptr, /*allow_exceptions=*/false);
  if (!summary.contains("command") || !summary["format_version"].is_number_integer()) {
    throw input_error("'{}' is damaged, or is not cosift's. Run the command again with --force.",
                      file.string());
  }
  if (const int found = summary["format_version"]; found > summary_format_version) {
    throw input_error(
        "'{}' has format version {}, and cosift {} reads up to {}. Use a newer cosift.",
        file.string(), found, version(), summary_format_version);
  }
  return summary;
}

}  // namespace cosift
