#include "drivers/commands/kept_defaults.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "drivers/commands/study_options.h"
#include "drivers/run/run_folder.h"
#include "io/output/json.h"

namespace cosift {
namespace {

// Collective. None if DIR holds no run of this command.
RunKey::Settings earlier_defaults(const Communicator& comm, const Arguments& arguments) {
  std::string text;
  comm.on_root([&] {
    std::optional<RunKey> key = key_to_resume(arguments.text("output"));
    const bool is_same = key && key->settings["the command"] == arguments.syntax().command;
    text = json_text(is_same ? key->left_at_defaults() : RunKey::Settings());
  });
  return Json::parse(comm.from_root(text));
}

bool gives_parameter(const Arguments& arguments, const std::string& full_name) {
  return std::ranges::any_of(arguments.all("param"), [&](const std::string& text) {
    const std::string name = split_assignment(text, "⟦param⟧").first;
    return full_name == name || full_name.ends_with("." + name);
  });
}

}  // namespace

RunKey::Settings defaults_in_force(const Arguments& arguments) {
  RunKey::Settings defaults;
  for (const OptionSpec& option : arguments.syntax().options) {
    // The default of --top is the engine's, which a run cannot be told to change.
    if (option.name != "top" && !arguments.default_of(option.name).empty())
      defaults["--" + option.name] = arguments.default_of(option.name);
  }
  if (std::ranges::count(arguments.syntax().options, "param", &OptionSpec::name) == 0)
    return defaults;
  for (const std::string& method : arguments.list("method")) {
    const Fields params = Fields::of(setting_at_defaults(arguments, method).params);
    for (const auto& item : params.items)
      defaults[method + "." + item.first] = params.text(item.first);
  }
  return defaults;
}

void keep_earlier_defaults(const Communicator& comm, Arguments& arguments, Console& console) {
  if (!arguments.has("resume") || !arguments.has("output")) return;
  Names kept;
  // The options sort first, so the methods are settled before their parameters.
  for (const auto& [name, then] : earlier_defaults(comm, arguments)) {
    const RunKey::Settings now = defaults_in_force(arguments);
    if (!now.contains(name) || now.at(name) == then) continue;
    if (name.starts_with("--")) {
      arguments.set_default(name.substr(2), then);
      if (!arguments.is_given(name.substr(2))) kept.push_back(fmt::format("{} {}", name, then));
    } else {
      arguments.set_default(name, then);
      if (!gives_parameter(arguments, name))
        kept.push_back(fmt::format("--param {}={}", name, then));
    }
  }
  if (kept.empty()) return;
  console.say(
      fmt::format("This run keeps the defaults that it began with, which have changed since: {}.",
                  fmt::join(kept, ", ")));
}

}  // namespace cosift
