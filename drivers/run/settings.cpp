#include "drivers/run/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/methods/catalogue.h"

namespace cosift {
namespace {

void assign(std::vector<Setting>& settings, std::string name, const std::string& value) {
  std::string method;
  if (const auto dot = name.rfind('.'); dot != std::string::npos) {
    method = default_setting(name.substr(0, dot)).method->name;
    name.erase(0, dot + 1);
  }
  bool method_is_listed = false;
  bool assigned = false;
  Names known;
  for (Setting& setting : settings) {
    if (!method.empty() && setting.method->name != method) continue;
    method_is_listed = true;
    for (const std::string& other : setting.params.names()) {
      if (std::ranges::count(known, other) == 0) known.push_back(other);
    }
    if (setting.params.has(name)) {
      setting.params.set(name, value);
      assigned = true;
    }
  }
  if (!method_is_listed) {
    throw input_error("--param {}.{} is for a method that is not run. Add {} to --method.", method,
                      name, method);
  }
  if (!assigned) refuse_parameter(name, known);
}

}  // namespace

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view option) {
  const auto equals = text.find('=');
  if (equals == std::string::npos) {
    throw input_error("{} needs NAME=VALUE, not '{}'.", option, text);
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

std::string params_table(const std::vector<ParamSpec>& specs) {
  std::vector<Names> rows;
  for (const ParamSpec& spec : specs) {
    rows.push_back({fmt::format("{}={}", spec.name, spec.default_text), spec.help});
    rows.push_back({"", fmt::format("({})", describe(spec.domain))});
  }
  return specs.empty() ? "  no parameters" : aligned_table(rows, 2);
}

std::vector<Setting> chosen_settings(const Context& context) {
  std::vector<Setting> settings;
  for (const std::string& name : context.arguments.list("method")) {
    settings.push_back(default_setting(name));
  }
  for (const std::string& text : context.arguments.all("param")) {
    const auto [name, value] = split_assignment(text, "--param");
    assign(settings, name, value);
  }
  for (const Setting& setting : settings) {
    if (setting.method->review == nullptr) continue;
    for (const std::string& warning : setting.method->review(setting.params)) {
      context.console.warn(warning);
    }
  }
  return settings;
}

}  // namespace cosift
