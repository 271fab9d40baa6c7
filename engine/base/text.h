#pragma once

#include <algorithm>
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

template <class Named>
Names names_of(const std::vector<Named>& items) {
  return each(items, &Named::name);
}

/// The position of `name`: spelled exactly, or else alone in differing only by letter case.
std::optional<Index> find_name(const Names& known, const std::string& name);

/// As find_name, but refuses a name that `file` has no such `kind` of, or more than one.
Index require_name(const Names& known, const std::string& name, std::string_view kind,
                   const std::string& file);

/// The enumerator at the position of `name` among `names`.
template <class Enum>
Enum enumerator(const Names& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

}  // namespace cosift
