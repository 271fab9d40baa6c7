#include "io/text/unicode.h"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <utility>

namespace cosift {

namespace {

// Zero if it is no entity's name.
utf8proc_int32_t code_point_of(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, char>, 5> named{
      {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}}};
  for (const auto& [known, character] : named) {
    if (name == known) return character;
  }
  if (!name.starts_with('#')) return 0;
  const bool is_hexadecimal = name.starts_with("#x");
  const char* const end = name.data() + name.size();
  utf8proc_int32_t code = 0;
  const char* const stop =
      std::from_chars(name.data() + (is_hexadecimal ? 2 : 1), end, code, is_hexadecimal ? 16 : 10)
          .ptr;
  return stop == end && utf8proc_codepoint_valid(code) ? code : 0;
}

// The UTF-16 unit of an escape at the start of the text, or zero.
utf8proc_int32_t escaped_unit(std::string_view text) {
  if (text.size() < 7 || !text.starts_with("_x") || text[6] != '_') return 0;
  std::uint16_t unit = 0;
  return std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6] ? unit : 0;
}

void append_character(std::string& text, utf8proc_int32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

}  // namespace

std::string without_entities(std::string_view text) {
  constexpr std::size_t longest_entity = 12;
  std::string plain;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto length =
        text[k] == '&' ? text.substr(k, longest_entity).find(';') : std::string_view::npos;
    const auto code =
        length == std::string_view::npos ? 0 : code_point_of(text.substr(k + 1, length - 1));
    if (code == 0) {
      plain += text[k];
      continue;
    }
    append_character(plain, code);
    k += length;
  }
  return plain;
}

std::string without_workbook_escapes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    utf8proc_int32_t code = escaped_unit(text);
    std::size_t length = 7;
    if (code >> 10 == 0xD800 >> 10) {  // The first of a surrogate pair.
      const utf8proc_int32_t second = escaped_unit(text.substr(length));
      if (second >> 10 == 0xDC00 >> 10) code = 0x10000 + ((code & 0x3FF) << 10) + (second & 0x3FF);
      length *= 2;
    }
    const bool is_escape = code != 0 && utf8proc_codepoint_valid(code);
    is_escape ? append_character(plain, code) : plain.push_back(text[0]);
    text.remove_prefix(is_escape ? length : 1);
  }
  return plain;
}

std::optional<std::string> composed(std::string_view text) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 std::ssize(text), &result, UTF8PROC_COMPOSE);
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size < 0) return std::nullopt;
  return std::string(result, result + size);
}

}  // namespace cosift
