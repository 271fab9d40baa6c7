#include "drivers/run/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <variant>

#include "drivers/run/input.h"
#include "drivers/run/settings.h"
#include "engine/methods/catalogue.h"

namespace cosift {

namespace {

constexpr Index most_trials = 100'000;

struct Axis {
  std::string method;  // Empty for every method that has the parameter.
  std::string name;
  Names values;
  bool is_range;
};

Names log_spaced(const std::string& text) {
  const Names parts = split(text, ':');
  if (parts.size() != 4) throw input_error("--grid needs log:FROM:TO:COUNT, not '{}'.", text);
  const double from =
      std::get<double>(parse_value(RealRange{1e-300, 1e300}, parts[1], "the start of a log range"));
  const double to =
      std::get<double>(parse_value(RealRange{1e-300, 1e300}, parts[2], "the end of a log range"));
  const Index count =
      std::get<Index>(parse_value(IntegerRange{2, 10'000}, parts[3], "the count of a log range"));
  Names values;
  // Twelve digits, so that 0.01 is not 0.010000000000000002.
  for (Index k = 0; k < count; ++k)
    values.push_back(fmt::format("{:.12g}", from * std::pow(to / from, real(k) / real(count - 1))));
  return values;
}

Axis parse_axis(const std::string& text) {
  const auto [name, values] = split_assignment(text, "--grid");
  const auto dot = name.rfind('.');
  const bool is_range = values.starts_with("log:");
  return {dot == std::string::npos ? "" : default_setting(name.substr(0, dot)).method->name,
          name.substr(dot + 1), is_range ? log_spaced(values) : split(values, ','), is_range};
}

bool applies(const Axis& axis, const Setting& setting) {
  if (!axis.method.empty() && axis.method != setting.method->name) return false;
  return axis.name == "top" ? !std::holds_alternative<Classifier>(setting.method->run)
                            : setting.params.has(axis.name);
}

// A log range is rounded for a whole number. A value that repeats is tried once.
std::vector<Trial> crossed(const std::vector<Trial>& trials, const Axis& axis) {
  if (std::ssize(trials) * std::ssize(axis.values) > most_trials)
    throw input_error("the grid has over {} settings. Use fewer values.", most_trials);
  std::vector<Trial> wider;
  for (const Trial& trial : trials) {
    std::set<Cell> seen;
    const bool is_whole = axis.name == "top" || std::holds_alternative<Index>(
                                                    trial.setting.params.values().at(axis.name));
    for (std::string value : axis.values) {
      if (axis.is_range && is_whole)
        value = number_text(std::round(parse_number(value).value_or(0)));
      Trial next = trial;
      if (axis.name == "top") {
        next.top = std::get<Index>(parse_value(IntegerRange{1, 2'000'000'000}, value, "top"));
      } else {
        next.setting.params.set(axis.name, value);
      }
      if (seen.insert(next.value_of(axis.name)).second) wider.push_back(std::move(next));
    }
  }
  return wider;
}

void review(Trial& trial, Console& console) {
  if (trial.setting.method->review == nullptr) return;
  try {
    tell(console, {}, trial.setting.method->review(trial.setting.params));
  } catch (const Error& error) {
    trial.failure = error.what();
  }
}

}  // namespace

Recipe Trial::recipe(Recipe base) const {
  if (top) base.top = top;
  return base;
}

Cell Trial::value_of(const std::string& axis) const {
  if (axis == "top" && top) return real(*top);
  if (!setting.params.has(axis)) return "";
  return std::visit([](const auto& value) { return Table::cell_of(value); },
                    setting.params.values().at(axis));
}

Grid Grid::of(const Context& context) {
  const std::vector<Setting> settings = chosen_settings(context);
  if (!context.arguments.has("grid"))
    throw input_error("--grid NAME=V1,V2 is missing. 'cosift methods' lists the parameters.");
  Grid grid;
  std::vector<Axis> axes;
  for (const std::string& text : context.arguments.all("grid")) {
    const Axis axis = parse_axis(text);
    if (std::ranges::none_of(settings,
                             [&](const Setting& setting) { return applies(axis, setting); })) {
      Names known;
      for (const Setting& setting : settings) known = concatenated(known, setting.params.names());
      refuse_parameter(axis.method.empty() ? axis.name : axis.method + "." + axis.name,
                       distinct(known));
    }
    if (std::ranges::count(grid.axes, axis.name) == 0) grid.axes.push_back(axis.name);
    axes.push_back(axis);
  }
  for (const Setting& setting : settings) {
    std::vector<Trial> trials{{setting}};
    for (const std::string& name : grid.axes) {
      // As with --param, the last one wins, and so the command line over a config file.
      const auto axis = std::find_if(axes.rbegin(), axes.rend(), [&](const Axis& other) {
        return other.name == name && applies(other, setting);
      });
      if (axis != axes.rend()) trials = crossed(trials, *axis);
    }
    grid.trials = concatenated(std::move(grid.trials), trials);
  }
  for (Trial& trial : grid.trials) review(trial, context.console);
  return grid;
}

std::string Grid::describe(const Trial& trial) const {
  Names parts;
  for (const std::string& axis : axes) {
    if (const std::string value = cell_text(trial.value_of(axis)); !value.empty())
      parts.push_back(fmt::format("{}={}", axis, value));
  }
  return trial.setting.method->name + (parts.empty() ? "" : " at " + list_names(parts));
}

}  // namespace cosift
