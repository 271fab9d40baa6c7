#include "io/output/run_key.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace cosift {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr const char* mark = "defaults";

// Keys without the mark left out the options that were at these defaults. They describe stored
// files, so they stay as they are when an option's default changes.
Settings in_force(Settings settings) {
  if (settings.erase(mark) > 0) return settings;
  const std::string command = settings["the command"];
  const char* method = settings.contains("--label") ? "sbl" : "ladder";
  settings.emplace("--method", command == "select" ? "ucmaufs" : method);
  Names methods = split(settings["--method"], ',');
  for (std::string& name : methods) name = std::string(trim(name));
  settings.emplace("--top",
                   std::ranges::count(methods, "ladder") > 0 ? "50, but no cap for ladder" : "50");
  settings.emplace("--seed", "1");
  if (command == "cv" || command == "sweep")
    settings.insert({{"--folds", "10"}, {"--repeats", "1"}});
  if (command == "cv") settings.emplace("--permutations", "0");
  if (command == "sweep") settings.emplace("--inner-folds", "5");
  return settings;
}

}  // namespace

RunKey RunKey::of(Settings settings) {
  settings[mark] = "included";
  return {std::move(settings)};
}

bool RunKey::has_settings_of(const RunKey& other) const {
  return in_force(settings) == in_force(other.settings);
}

void RunKey::require_same_as(const RunKey& earlier, const std::string& folder) const {
  const auto refuse = [&](const std::string& difference) {
    throw input_error(
        "cannot resume '{}', which was begun with {}. Run it as it was, start afresh with --force, "
        "or choose another -o.",
        folder, difference);
  };
  Settings then = in_force(earlier.settings);
  Settings now = in_force(settings);
  // Another command or method brings other defaults with it, which are not the cause.
  Names names{"the command", "--method"};
  for (const Settings* side : {&now, &then}) {
    for (const auto& [name, value] : *side) names.push_back(name);
  }
  for (const std::string& name : names) {
    if (then[name] != now[name])
      refuse(
          fmt::format("other settings: {} was '{}' and is now '{}'", name, then[name], now[name]));
  }
  if (!data.empty() && data != earlier.data)
    refuse("other data: the values, names or annotations differ");
}

}  // namespace cosift
