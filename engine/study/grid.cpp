#include "engine/study/grid.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "engine/methods/catalogue.h"
#include "engine/study/study.h"

namespace cosift {
namespace {

constexpr Index most_trials = 100'000;

Names values_of(const Axis& axis, bool is_whole) {
  if (const auto* listed = std::get_if<Names>(&axis.values)) return *listed;
  const auto [from, to, count] = std::get<LogRange>(axis.values);
  require_within(LogRange::counts, count, "the count of a log range");
  Names values;
  for (Index k = 0; k < count; ++k) {
    // Twelve digits, so that 0.01 is not 0.010000000000000002.
    const std::string text =
        fmt::format("{:.12g}", from * std::pow(to / from, real(k) / real(count - 1)));
    values.push_back(is_whole ? number_text(std::round(parse_number(text).value_or(0))) : text);
  }
  return values;
}

bool applies(const Axis& axis, const Setting& setting) {
  if (!axis.method.empty() && axis.method != setting.method->name) return false;
  return axis.name == "top" ? setting.method->uses_top() : setting.params.has(axis.name);
}

bool takes_whole_numbers(const Method& method, const Axis& axis) {
  return axis.name == "top" ||
         std::holds_alternative<IntegerRange>(
             std::ranges::find(method.params, axis.name, &ParamSpec::name)->domain);
}

// The trials are of one method. A value that repeats is tried once.
std::vector<Trial> crossed(const std::vector<Trial>& trials, const Axis& axis) {
  const Names values = values_of(axis, takes_whole_numbers(*trials.front().setting.method, axis));
  if (values.empty()) throw input_error("⟦grid⟧ has no value for '{}'. Give some.", axis.name);
  if (std::ssize(trials) * std::ssize(values) > most_trials)
    throw input_error("the grid has over {} settings. Use fewer values.", most_trials);
  std::vector<Trial> wider;
  for (const Trial& trial : trials) {
    std::set<std::optional<ParamValue>> seen;
    for (const std::string& value : values) {
      Trial next = trial;
      if (axis.name == "top") {
        next.top = std::get<Index>(parse_value(gene_counts, value, "top"));
      } else {
        next.setting.params.set(axis.name, value);
      }
      if (seen.insert(next.value_of(axis.name)).second) wider.push_back(std::move(next));
    }
  }
  return wider;
}

void require_use(const Axis& axis, const std::vector<Setting>& settings) {
  if (std::ranges::none_of(settings, [&](const Setting& one) { return applies(axis, one); }))
    refuse_parameter_of(settings, axis.method.empty() ? axis.name : axis.method + "." + axis.name);
}

}  // namespace

Recipe Trial::recipe(Recipe base) const {
  if (top) base.top = top;
  return base;
}

std::optional<ParamValue> Trial::value_of(const std::string& axis) const {
  if (axis == "top" && top) return *top;
  if (!setting.params.has(axis)) return std::nullopt;
  return setting.params.values().at(axis);
}

std::string Trial::describe(const Names& axes) const {
  Names parts;
  for (const std::string& axis : axes) {
    if (const auto value = value_of(axis))
      parts.push_back(
          std::visit([&](const auto& held) { return fmt::format("{}={}", axis, held); }, *value));
  }
  return setting.method->name + (parts.empty() ? "" : " at " + list_names(parts));
}

Grid Grid::of(const std::vector<Setting>& settings, const std::vector<Axis>& axes) {
  if (axes.empty())
    throw input_error("⟦grid⟧ NAME=V1,V2 is missing. ⟦methods⟧ lists the parameters.");
  Grid grid;
  for (const Axis& axis : axes) {
    require_use(axis, settings);
    if (std::ranges::count(grid.axes, axis.name) == 0) grid.axes.push_back(axis.name);
  }
  for (const Setting& setting : settings) {
    std::vector<Trial> trials{{setting}};
    for (const std::string& name : grid.axes) {
      const auto axis = std::find_if(axes.rbegin(), axes.rend(), [&](const Axis& other) {
        return other.name == name && applies(other, setting);
      });
      if (axis != axes.rend()) trials = crossed(trials, *axis);
    }
    grid.trials = concatenated(std::move(grid.trials), trials);
  }
  for (Trial& trial : grid.trials) {
    try {
      add_warnings(grid.warnings, review({&trial.setting, 1}, {}));
    } catch (const Error& error) {
      trial.failure = error.what();
    }
  }
  return grid;
}

}  // namespace cosift
