#include "io/text/spelling.h"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <optional>

#include "io/text/records.h"
#include "io/text/unicode.h"

namespace cosift {

namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

std::string_view without_end_spaces(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = trim(text);
    for (const std::string_view space : {"\u00A0", "\u202F", "\u200B", "\u3000", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string unicode_folded(std::string_view text) {
  constexpr int steps =
      UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_LUMP;
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 std::ssize(text), &result, static_cast<utf8proc_option_t>(steps));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  return size < 0 ? lower_case(text) : std::string(result, result + size);
}

// 1,234 may be a thousand and more, but 1,5 and 0,234 may not.
bool proves_decimal_comma(const std::string& text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos || !parse_decimal_comma(text)) return false;
  const double whole = std::abs(parse_number(text.substr(0, comma)).value_or(0));
  return text.size() - comma != 4 || whole == 0 || whole >= 1000;
}

}  // namespace

Names normalised(Names values) {
  for (std::string& value : values) {
    if (!is_ascii(value)) {
      value = std::string(without_end_spaces(composed(value).value_or(value)));
    } else if (trim(value).size() < value.size()) {
      value = std::string(trim(value));
    }
  }
  return values;
}

std::string case_folded(std::string_view text) {
  std::string plain = is_ascii(text) ? lower_case(text) : unicode_folded(text);
  const auto are_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  plain.erase(std::ranges::unique(plain, are_spaces).begin(), plain.end());
  return plain;
}

std::string meaning_of(const std::string& value) {
  // Beyond this, two long IDs may round to one number.
  constexpr double largest_exact = 1e15;
  const std::optional<double> number = parse_number(value);
  return number && std::abs(*number) < largest_exact ? number_text(*number) : case_folded(value);
}

bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && text.find_first_of("=+-@") == first &&
         !parse_number(trim(text.substr(first)));
}

bool has_decimal_commas(const Names& values) {
  return std::ranges::any_of(values, proves_decimal_comma) &&
         std::ranges::none_of(
             values, [](const std::string& text) { return text.find('.') != std::string::npos; });
}

std::optional<std::string> thousands_point(const Names& values) {
  std::optional<std::string> example;
  bool has_hundreds = false;
  for (const std::string& value : values) {
    if (value.empty()) continue;
    const double size = std::abs(parse_number(value).value_or(NAN));
    const std::size_t point = value.find('.');
    if (!(size < 1000)) return std::nullopt;
    if (point == std::string::npos) {
      has_hundreds = has_hundreds || size >= 100;
    } else if (size < 1 || point + 4 != value.size()) {
      return std::nullopt;
    } else if (!example) {
      example = value;
    }
  }
  return has_hundreds ? example : std::nullopt;
}

}  // namespace cosift
