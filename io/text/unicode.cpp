#include "io/text/unicode.h"

#include <utf8proc.h>

#include <array>
#include <charconv>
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
    std::array<utf8proc_uint8_t, 4> bytes{};
    plain.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
    k += length;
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
