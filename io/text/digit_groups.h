#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/text.h"

namespace cosift {

// Numbers with a mark between their thousands. The mark is a comma, a point, or a space, which also
// stands for apostrophes and typographic spaces.

/// The number that `text` spells where `mark` separates thousands, if any.
std::optional<double> parse_grouped(std::string_view text, char mark);

/// The mark of a number that has only one reading: 1,203.6, 1.203,6 or 1,203,600, but not 1,203.
std::optional<char> proven_group_mark(std::string_view text);

/// The mark that one of the values proves, unless another number contradicts it.
std::optional<char> common_group_mark(std::span<const std::string> values);

/// An annotation with such numbers written plainly. If it has none, `decimal_commas` says whether
/// 1,203 is a fraction. Other text stays.
Names with_plain_numbers(Names values, bool decimal_commas = false);

}  // namespace cosift
