#include "engine/base/params.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/base/error.h"

namespace cosift {

std::string describe(const Domain& domain) {
  if (const auto* range = std::get_if<IntegerRange>(&domain)) {
    return fmt::format("{}a whole number from {} to {}", range->or_auto ? "auto or " : "",
                       range->least, range->most);
  }
  if (const auto* range = std::get_if<RealRange>(&domain)) {
    return fmt::format("{}{}a number from {:g} to {:g}", range->or_auto ? "auto or " : "",
                       range->or_word.empty() ? "" : fmt::format("{} or ", range->or_word),
                       range->least, range->most);
  }
  return "one of " + list_names(std::get<Names>(domain));
}

ParamValue parse_value(const Domain& domain, std::string_view text, std::string_view what) {
  const std::optional<double> number = parse_number(text);
  std::string hint;
  if (const auto* whole = std::get_if<IntegerRange>(&domain)) {
    if (number && *number == std::floor(*number) && *number >= static_cast<double>(whole->least) &&
        *number <= static_cast<double>(whole->most)) {
      return static_cast<Index>(*number);
    }
    if (whole->or_auto && text == "auto") return std::string(text);
  } else if (const auto* real = std::get_if<RealRange>(&domain)) {
    if (number && *number >= real->least && *number <= real->most) return *number;
    if ((real->or_auto && text == "auto") || (!text.empty() && text == real->or_word))
      return std::string(text);
  } else {
    const auto& choices = std::get<Names>(domain);
    if (std::ranges::find(choices, text) != choices.end()) return std::string(text);
    hint = did_you_mean(text, choices);
  }
  throw input_error("{} must be {}, not '{}'.{}", what, describe(domain), text, hint);
}

void require_within(IntegerRange range, Index value, std::string_view what) {
  parse_value(range, std::to_string(value), what);
}

Params::Params(std::vector<ParamSpec> specs) : specs_(std::move(specs)) {
  for (const ParamSpec& spec : specs_) set(spec.name, spec.default_text);
}

Params& Params::set(const std::string& name, std::string_view text) {
  const auto spec = std::ranges::find(specs_, name, &ParamSpec::name);
  if (spec == specs_.end()) refuse_parameter(name, names());
  values_[name] = parse_value(spec->domain, text, fmt::format("parameter '{}'", name));
  return *this;
}

Names Params::changed_among(const Names& names) const {
  const Params defaults(specs_);
  return pick(names, where(std::ssize(names), [&](Index k) {
                return values_.at(names[k]) != defaults.values_.at(names[k]);
              }));
}

Names Params::names() const {
  Names names;
  for (const ParamSpec& spec : specs_) names.push_back(spec.name);
  return names;
}

void refuse_parameter(std::string_view name, const Names& known, std::string_view advice) {
  throw input_error("unknown parameter '{}'.{} The parameters here are: {}.{}", name,
                    advice.empty() ? did_you_mean(name, known) : "", list_names(known), advice);
}

}  // namespace cosift
