#include "io/output/summary.h"

#include <cmath>
#include <fstream>

#include "io/text/readable.h"
#include "io/version.h"

namespace cosift {
namespace {

constexpr int summary_version = 1;

Json json_of(const ResultEntry& entry) {
  Json json{{"method", entry.method},
            {"params", entry.params.json()},
            {"converged", entry.converged},
            {"metrics", entry.metrics}};
  // A count is written as a whole number.
  for (const char* name : {"selected", "panel_size"}) {
    const auto count = entry.metrics.find(name);
    if (count != entry.metrics.end() && count->second == std::floor(count->second))
      json["metrics"][name] = static_cast<Index>(count->second);
  }
  json.update(entry.details);
  return json;
}

ResultEntry entry_of(const Json& json) {
  ResultEntry entry{json.at("method"), Fields::of(json.at("params")), json.at("converged")};
  for (const auto& [name, value] : json.at("metrics").items())
    entry.metrics[name] = value.is_null() ? NAN : value.get<double>();
  return entry;
}

Summary summary_of(const Json& json) {
  Summary summary{json.value("version", ""),
                  json.at("command"),
                  Fields::of(json.at("options")),
                  {json.value("settings", Json::object()), json.value("fingerprint", "")}};
  for (const Json& entry : json.at("results")) summary.results.push_back(entry_of(entry));
  for (const Json& entry : json.value("controls", Json::array()))
    summary.controls.push_back(entry_of(entry));
  if (json.contains("nested")) summary.nested = entry_of(json["nested"]);
  summary.conclusion = json.value("conclusion", "");
  summary.notes = json.value("notes", Names());
  summary.warnings = json.at("warnings").get<Names>();
  return summary;
}

}  // namespace

std::string Summary::text() const {
  Json json{{"format_version", summary_version},
            {"version", version},
            {"command", command},
            {"options", options.json()},
            {"conclusion", conclusion},
            {"notes", notes},
            {"warnings", warnings},
            {"results", Json::array()}};
  for (const ResultEntry& entry : results) json["results"].push_back(json_of(entry));
  for (const ResultEntry& entry : controls) json["controls"].push_back(json_of(entry));
  if (nested) json["nested"] = json_of(*nested);
  json.update(details);
  json["fingerprint"] = key.data;
  json["settings"] = key.settings;
  return json_text(json) + "\n";
}

Summary Summary::read(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "summary.json";
  require_readable(file);
  return parse(std::ifstream(file), file);
}

Summary Summary::parse(std::istream&& text, const std::filesystem::path& file) {
  Json json = Json::parse(std::move(text), nullptr, /*allow_exceptions=*/false);
  if (!json.contains("command") || !json["format_version"].is_number_integer()) {
    throw input_error("'{}' is damaged, or is not cosift's. Run the command again with ⟦force⟧.",
                      file.string());
  }
  if (const int found = json["format_version"]; found > summary_version) {
    throw input_error(
        "'{}' has format version {}, and cosift {} reads up to {}. Use a newer cosift.",
        file.string(), found, cosift::version(), summary_version);
  }
  try {
    return summary_of(json);
  } catch (const Json::exception& error) {
    throw input_error("'{}' is damaged ({}). Run the command again.", file.string(), error.what());
  }
}

}  // namespace cosift
