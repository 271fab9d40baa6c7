#pragma once

#include "drivers/cli/arguments.h"
#include "engine/study/fold_plan.h"

namespace cosift {

// The options that the studies share, as parts of their specs.

/// Splits "NAME=VALUE". The error mentions `option`.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view option);

/// Parameters with their defaults and ranges, for the terminal.
std::string params_table(const std::vector<ParamSpec>& specs);

/// A method without --param. A resumed run may keep earlier defaults, under the name METHOD.NAME.
Setting setting_at_defaults(const Arguments& arguments, const std::string& method);
/// The methods of --method with the values of --param.
std::vector<Setting> chosen_settings(const Arguments& arguments);
/// ladder has no default for --top.
void settle_method_defaults(Arguments& arguments);

OptionSpec threshold_option();
OptionSpec unassigned_option();
bool withholds_atypical(const Arguments& arguments);
/// 0 unless --unassigned gives a probability.
double least_probability_of(const Arguments& arguments);

std::vector<double> horizons_of(const Arguments& arguments);
/// The bar of --min-value is yet to be transformed as the values are.
Recipe recipe_of(const Arguments& arguments);
FoldSpec folds_of(const Arguments& arguments);
/// Warnings of a number of folds that other options overrule.
Names idle_fold_options(const Arguments& arguments);
std::uint64_t seed_of(const Arguments& arguments);

}  // namespace cosift
