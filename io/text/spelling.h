#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/text.h"

namespace cosift {

// When two texts that people typed say the same.

/// What becomes of values that differ only in letter case, in spacing, or in how a number is
/// spelled.
enum class LetterCase : std::uint8_t { refuse, merge, keep };

/// With accents composed, and without spaces at the ends, be they non-breaking or of no width.
Names normalised(Names values);

/// In lower case, with plain spaces and dashes for typographic ones, and no two spaces in a row.
std::string case_folded(std::string_view text);

/// Equal for the spellings of one number, and for texts that fold alike.
std::string meaning_of(const std::string& value);

/// Whether cosift's tables put an apostrophe before the text: if a spreadsheet would run it as a
/// formula, or if it looks as though it had been given one for that reason.
bool needs_apostrophe(std::string_view text);

/// Whether a column's commas can only be decimal marks.
bool has_decimal_commas(const Names& values);

/// A value such as 1.234 beside 980, in a column whose points may all separate thousands.
std::optional<std::string> thousands_point(const Names& values);

}  // namespace cosift
