#include "io/output/summary.h"

#include <cmath>
#include <fstream>

#include "io/text/readable.h"
#include "io/version.h"

namespace cosift {
namespace {

constexpr int summary_version = 1;

Json json_of(const ResultEntry& entry) {
  Json object{{"method", entry.method},
              {"params", entry.params.json()},
              {"converged", entry.converged},
              {"metrics", entry.metrics}};
  // A count is written as a whole number.
  for (const char* name : {"selected", "panel_size"}) {
    const auto count = entry.metrics.find(name);
    if (count != entry.metrics.end() && count->second == std::floor(count->second))
      object["metrics"][name] = static_cast<Index>(count->second);
  }
  object.update(entry.details);
  return object;
}

ResultEntry entry_of(const Json& object) {
  ResultEntry entry{object.at("method"), Fields::of(object.at("params")), object.at("converged")};
  for (const auto& [name, value] : object.at("metrics").items())
    entry.metrics[name] = value.is_null() ? NAN : value.get<double>();
  return entry;
}

Summary summary_of(const Json& object) {
  Summary summary{object.value("version", ""),
                  object.at("command"),
                  Fields::of(object.at("options")),
                  {object.value("settings", Json::object()), object.value("fingerprint", "")}};
  for (const Json& entry : object.at("results")) summary.results.push_back(entry_of(entry));
  for (const Json& entry : object.value("controls", Json::array()))
    summary.controls.push_back(entry_of(entry));
  if (object.contains("nested")) summary.nested = entry_of(object["nested"]);
  summary.conclusion = object.value("conclusion", "");
  summary.notes = object.value("notes", Names());
  summary.warnings = object.at("warnings").get<Names>();
  return summary;
}

}  // namespace

std::string Summary::text() const {
  Json object{{"format_version", summary_version},
              {"version", version},
              {"command", command},
              {"options", options.json()},
              {"conclusion", conclusion},
              {"notes", notes},
              {"warnings", warnings},
              {"results", Json::array()}};
  for (const ResultEntry& entry : results) object["results"].push_back(json_of(entry));
  for (const ResultEntry& entry : controls) object["controls"].push_back(json_of(entry));
  if (nested) object["nested"] = json_of(*nested);
  object.update(details);
  object["fingerprint"] = key.data;
  object["settings"] = key.settings;
  return json_text(object) + "\n";
}

Summary Summary::read(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "summary.json";
  require_readable(file);
  return parse(std::ifstream(file), file);
}

Summary Summary::parse(std::istream&& text, const std::filesystem::path& file) {
  Json object = Json::parse(std::move(text), nullptr, /*allow_exceptions=*/false);
  if (!object.contains("command") || !object["format_version"].is_number_integer()) {
    throw input_error("'{}' is damaged, or is not cosift's. Run the command again with ⟦force⟧.",
                      file.string());
  }
  if (const int found = object["format_version"]; found > summary_version) {
    throw input_error(
        "'{}' has format version {}, and cosift {} reads up to {}. Use a newer cosift.",
        file.string(), found, cosift::version(), summary_version);
  }
  try {
    return summary_of(object);
  } catch (const Json::exception& error) {
    throw input_error("'{}' is damaged ({}). Run the command again.", file.string(), error.what());
  }
}

}  // namespace cosift
