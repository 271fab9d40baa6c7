#pragma once

#include "drivers/commands/command.h"
#include "engine/models/method.h"

namespace cosift {

/// Splits "NAME=VALUE". The error mentions `option`.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view option);

/// Parameters with their defaults and ranges, for the terminal.
std::string params_table(const std::vector<ParamSpec>& specs);

/// The methods of --method with the values of --param, checked.
std::vector<Setting> chosen_settings(const Context& context);

}  // namespace cosift
