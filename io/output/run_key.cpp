#include "io/output/run_key.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "io/output/json.h"

namespace cosift {
namespace {

using Settings = RunKey::Settings;

// The entry that holds a key's defaults, as JSON. Earlier keys have a mere word there, or none.
constexpr const char* defaults_entry = "defaults";

// What a key stands for if it does not mention the checks.
const Settings::value_type no_checks{"--checks", "none"};

Names methods_in(const Settings& settings) {
  if (!settings.contains("--method")) return {};
  Names methods = split(settings.at("--method"), ',');
  for (std::string& name : methods) name = std::string(trim(name));
  std::erase(methods, "");
  return methods;
}

// Those of the keys that do not hold their own. They describe stored files, so they never change.
Settings first_defaults(Settings settings) {
  const std::string command = settings["the command"];
  const char* method = settings.contains("--label") ? "sbl" : "ladder";
  Settings defaults{{"--method", command == "select" ? "ucmaufs" : method},
                    {"--transform", "none"},
                    {"--seed", "1"}};
  if (command == "cv" || command == "sweep")
    defaults.insert({{"--folds", "10"}, {"--repeats", "1"}});
  if (command == "cv") defaults.emplace("--permutations", "0");
  if (command == "sweep") defaults.emplace("--inner-folds", "5");
  return defaults;
}

Json own_defaults(const Settings& settings) {
  return Json::parse(settings.contains(defaults_entry) ? settings.at(defaults_entry) : "", nullptr,
                     /*allow_exceptions=*/false);
}

Settings defaults_of(const Settings& settings) {
  const Json own = own_defaults(settings);
  Settings defaults;
  if (!own.is_object()) {
    defaults = first_defaults(settings);
    defaults.emplace("ucmaufs.dimensions", "5");
  }
  const Fields fields = Fields::of(own);
  for (const auto& item : fields.items) defaults[item.first] = fields.text(item.first);
  defaults.insert(no_checks);
  return defaults;
}

// Every option that the key stands for, and each parameter under its own name.
Settings in_force(Settings settings) {
  if (!own_defaults(settings).is_object()) settings.merge(first_defaults(settings));
  settings.insert(no_checks);
  const Names methods = methods_in(settings);
  if (settings.erase(defaults_entry) == 0)
    settings.emplace(
        "--top", std::ranges::count(methods, "ladder") > 0 ? "50, but no cap for ladder" : "50");
  const Json params = Json::parse(settings["--param"], nullptr, /*allow_exceptions=*/false);
  if (!params.is_array()) return settings;
  settings.erase("--param");
  for (std::size_t k = 0; k < std::min(methods.size(), params.size()); ++k) {
    const Fields fields = Fields::of(params[k]);
    for (const auto& item : fields.items)
      settings[methods[k] + "." + item.first] = fields.text(item.first);
  }
  return settings;
}

// The settings of `earlier`, with the defaults of `later` for the parameters that are newer.
Settings brought_up_to(const RunKey& later, const RunKey& earlier) {
  Settings settings = in_force(earlier.settings);
  for (const auto& [name, value] : defaults_of(later.settings)) {
    if (!name.starts_with("--")) settings.emplace(name, value);
  }
  return settings;
}

}  // namespace

RunKey RunKey::of(Settings settings, const Settings& defaults) {
  settings[defaults_entry] = json_text(defaults, -1);
  return {std::move(settings)};
}

Settings RunKey::left_at_defaults() const {
  Settings values = in_force(settings);
  Settings defaults = defaults_of(settings);
  std::erase_if(defaults, [&](const auto& entry) { return values[entry.first] != entry.second; });
  return defaults;
}

bool RunKey::has_settings_of(const RunKey& earlier) const {
  return settings == earlier.settings || in_force(settings) == brought_up_to(*this, earlier);
}

void RunKey::require_same_as(const RunKey& earlier, const std::string& folder) const {
  const auto refuse = [&](const std::string& difference) {
    throw input_error(
        "cannot resume '{}', which was begun with {}. Run it as it was, start afresh with ⟦force⟧, "
        "or choose another ⟦output⟧.",
        folder, difference);
  };
  Settings then = brought_up_to(*this, earlier);
  Settings now = in_force(settings);
  // Another command or method brings other defaults with it, which are not the cause.
  Names names{"the command", "--method"};
  for (const Settings* side : {&now, &then}) {
    for (const auto& [name, value] : *side) names.push_back(name);
  }
  for (const std::string& name : names) {
    if (then[name] != now[name])
      refuse(fmt::format("other settings: {}{} was '{}' and is now '{}'",
                         name.find('.') == std::string::npos ? "" : "--param ", name, then[name],
                         now[name]));
  }
  if (!data.empty() && data != earlier.data)
    refuse("other data: the values, names or annotations differ");
}

}  // namespace cosift
