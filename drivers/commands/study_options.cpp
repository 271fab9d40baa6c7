#include "drivers/commands/study_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "drivers/run/console.h"
#include "engine/base/error.h"
#include "engine/methods/catalogue.h"

namespace cosift {
namespace {

void assign(std::vector<Setting>& settings, std::string name, const std::string& value,
            bool has_named_methods) {
  std::string method;
  if (const auto dot = name.rfind('.'); dot != std::string::npos) {
    method = default_setting(name.substr(0, dot)).method->name;
    name.erase(0, dot + 1);
  }
  bool method_is_listed = false;
  bool assigned = false;
  for (Setting& setting : settings) {
    if (!method.empty() && setting.method->name != method) continue;
    method_is_listed = true;
    if (setting.params.has(name)) {
      setting.params.set(name, value);
      assigned = true;
    }
  }
  if (!method_is_listed) {
    throw input_error("⟦param⟧ {}.{} is for a method that is not run. Add {}.", method, name,
                      has_named_methods ? method + " to ⟦method⟧" : "⟦method=" + method + "⟧");
  }
  if (!assigned) refuse_parameter_of(settings, name);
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

Setting setting_at_defaults(const Arguments& arguments, const std::string& method) {
  Setting setting = default_setting(method);
  for (const std::string& name : setting.params.names()) {
    if (const std::string kept = fmt::format("{}.{}", method, name); arguments.has(kept))
      setting.params.set(name, arguments.text(kept));
  }
  return setting;
}

std::vector<Setting> chosen_settings(const Arguments& arguments) {
  std::vector<Setting> settings;
  for (const std::string& name : arguments.list("method"))
    settings.push_back(setting_at_defaults(arguments, name));
  for (const std::string& text : arguments.all("param")) {
    const auto [name, value] = split_assignment(text, "⟦param⟧");
    assign(settings, name, value, arguments.is_given("method"));
  }
  return settings;
}

void settle_method_defaults(Arguments& arguments) {
  for (const std::string& name : arguments.list("method")) {
    const Method* method = find_method(name);
    if (method != nullptr && method->fits_panels()) arguments.set_default("top", "");
  }
}

OptionSpec threshold_option() {
  return {"threshold", "RULE",
          "Where two classes are cut: a probability, or by inner folds youden, sensitivity:S or "
          "specificity:S"};
}

OptionSpec unassigned_option() {
  return {"unassigned", "P|atypical",
          "Make no call where no class has this probability, or for a sample that is unlike its "
          "likeliest class"};
}

bool withholds_atypical(const Arguments& arguments) {
  return arguments.text_or_empty("unassigned") == "atypical";
}

double least_probability_of(const Arguments& arguments) {
  if (!arguments.has("unassigned") || withholds_atypical(arguments)) return 0;
  if (const std::string text = arguments.text("unassigned"); !parse_number(text))
    throw input_error("⟦unassigned⟧ takes a probability or 'atypical', not '{}'.", text);
  return arguments.real("unassigned", {1e-6, 1});
}

std::vector<double> horizons_of(const Arguments& arguments) {
  std::vector<double> times;
  for (const std::string& text : arguments.list("horizon"))
    times.push_back(
        std::get<double>(parse_value(RealRange{0, 1e100}, text, "each time in ⟦horizon⟧")));
  return times;
}

Recipe recipe_of(const Arguments& arguments) {
  Recipe recipe{.calibrate = arguments.has("calibrate"), .balance = arguments.has("balance")};
  if (arguments.is_given("top")) recipe.top = arguments.integer("top", gene_counts);
  if (arguments.has("threshold"))
    recipe.threshold = ThresholdRule::parse(arguments.text("threshold"));
  recipe.unassigned = least_probability_of(arguments);
  recipe.panel_totals = arguments.choice<int>("totals", {"all", "panel"}) == 1;
  recipe.withholds_atypical = withholds_atypical(arguments);
  Preparation& preparation = recipe.preparation;
  if (arguments.has("impute"))
    preparation.impute = arguments.choice<int>("impute", {"none", "mean"}) == 1;
  if (arguments.has("top-variance"))
    preparation.top_variance = arguments.integer("top-variance", gene_counts);
  if (arguments.has("min-samples"))
    preparation.least_samples = arguments.integer("min-samples", gene_counts);
  if (arguments.has("min-value")) {
    preparation.least_samples = std::max<Index>(preparation.least_samples, 1);
    preparation.least_value = arguments.real("min-value", {0, 1e30});
  }
  return recipe;
}

FoldSpec folds_of(const Arguments& arguments) {
  FoldSpec spec{.leave_one_out = arguments.has("leave-one-out") || arguments.text("folds") == "loo",
                .repeats = arguments.integer("repeats", repeat_counts)};
  if (!spec.leave_one_out && !arguments.has("fold-column") && arguments.text("folds") != "study")
    spec.count = arguments.integer("folds", fold_counts);
  return spec;
}

Names idle_fold_options(const Arguments& arguments) {
  if (arguments.is_default("folds") || arguments.text("folds") == "loo") return {};
  for (const char* rival : {"fold-column", "leave-one-out"}) {
    if (arguments.has(rival))
      return {
          fmt::format("⟦{}⟧ sets the folds, so ⟦folds⟧ is ignored. Leave one of them out.", rival)};
  }
  return {};
}

std::uint64_t seed_of(const Arguments& arguments) {
  constexpr Index largest_exact_in_json = (Index{1} << 53) - 1;
  return arguments.integer("seed", {0, largest_exact_in_json});
}

}  // namespace cosift
