#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

using Names = std::vector<std::string>;

/// The finite number that the whole of `text` spells, if any.
std::optional<double> parse_number(std::string_view text);

/// The shortest text that reads back as `value`.
std::string number_text(double value);

std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

/// Splits at each separator and trims the parts.
Names split(std::string_view text, char separator);

/// "a, b, c and 4 more": at most `most` names are spelled out.
std::string list_names(std::span<const std::string> names, Index most = 12);

/// "1 gene", "2 genes".
std::string counted(Index count, std::string_view noun);

/// " Did you mean 'x'?" for the known name nearest to `name`, or nothing if none is near.
std::string did_you_mean(std::string_view name, std::span<const std::string> known);

/// The names that occur more than once, in order of their second occurrence.
Names repeated_names(std::span<const std::string> names);

}  // namespace cosift
