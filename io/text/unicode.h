#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cosift {

/// The text with its accents composed (NFC), so that names which look alike are equal. Nothing if
/// it is not UTF-8.
std::optional<std::string> composed(std::string_view text);

/// The text with XML's entities, such as &#233; and &amp;, as characters. Any other & stays.
std::string without_entities(std::string_view text);

/// The text with a workbook's escapes, such as _x000D_ and _x005F_, as characters.
std::string without_workbook_escapes(std::string_view text);

}  // namespace cosift
