#include "drivers/cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "drivers/run/wording.h"
#include "engine/base/error.h"

namespace cosift {

std::string Syntax::usage() const {
  std::string text = "cosift " + command;
  for (const std::string& operand : operands)
    text.append(" ").append(operand).append(operand == "DATA" ? "..." : "");
  for (const OptionSpec& option : options) {
    if (option.use == OptionSpec::Use::required)
      text += fmt::format(" {} {}", in_command_words(marker(option.name)), option.value_name);
  }
  return text + " [options]";
}

Names Syntax::sections() const {
  Names found;
  for (const OptionSpec& option : options) {
    if (std::ranges::count(found, option.section) == 0) found.push_back(option.section);
  }
  return found;
}

Arguments::Arguments(const Syntax& syntax, const OptionValues& command_line, OptionValues config)
    : syntax_(&syntax), values_(std::move(config)) {
  for (const auto& [name, values] : command_line) {
    values_[name].insert(values_[name].end(), values.begin(), values.end());
  }
  const std::string usage = syntax.shows_usage ? " Usage: " + syntax.usage() : "";
  for (const std::string& operand : syntax.operands) {
    if (!has(operand)) throw input_error("{} is missing.{}", operand, usage);
  }
  for (const OptionSpec& option : syntax.options) {
    set_default(option.name, option.default_text);
    if (option.use != OptionSpec::Use::required || has(option.name) ||
        (option.name == "output" && has("dry-run")) ||
        std::ranges::any_of(option.alternatives, [&](const auto& other) { return has(other); }))
      continue;
    throw input_error("⟦{}⟧ {} is missing{}.{}", option.name, option.value_name,
                      option.alternatives.empty()
                          ? ""
                          : fmt::format(" (or else ⟦{}⟧)", fmt::join(option.alternatives, "⟧, ⟦")),
                      usage);
  }
}

bool Arguments::is_default(const std::string& name) const {
  return text_or_empty(name) == defaults_.at(name);
}

void Arguments::set_default(const std::string& name, const std::string& text) {
  defaults_[name] = text;
  if (is_given(name)) return;
  defaulted_.insert(name);
  text.empty() ? void(values_.erase(name)) : void(values_[name] = {text});
}

Index Arguments::integer(const std::string& name, IntegerRange range) const {
  return std::get<Index>(parse_value(range, text(name), marker(name)));
}

double Arguments::real(const std::string& name, RealRange range) const {
  return std::get<double>(parse_value(range, text(name), marker(name)));
}

Names comma_list(const std::string& text) {
  Names parts(1);
  for (const char c : text) {
    if (c != ',') {
      parts.back() += c;
    } else if (parts.back().ends_with('\\')) {
      parts.back().back() = c;
    } else {
      parts.emplace_back();
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  std::erase(parts, "");
  return parts;
}

Names Arguments::list(const std::string& name) const {
  if (!has(name)) return {};
  Names parts = comma_list(text(name));
  if (parts.empty()) throw input_error("⟦{}⟧ lists nothing. Give names with commas between.", name);
  if (const Names repeated = repeated_names(parts); !repeated.empty()) {
    throw input_error("⟦{}⟧ lists '{}' twice. List each name once.", name, repeated.front());
  }
  return parts;
}

Names Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : Names();
}

}  // namespace cosift
