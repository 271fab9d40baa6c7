#include "io/names/name_parts.h"

#include <algorithm>
#include <cctype>

namespace cosift {

namespace {

// Bytes beyond ASCII count as letters.
bool is_punctuation(unsigned char c) {
  return c < 128 && std::isalnum(c) == 0;
}

}  // namespace

std::string alphanumeric_key(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, is_punctuation);
  return letters;
}

Names words_of(std::string_view name) {
  std::string spaced;
  unsigned char before = 0;
  for (const unsigned char c : name) {
    if (std::islower(before) != 0 && std::isupper(c) != 0) spaced += ' ';
    spaced += is_punctuation(c) ? ' ' : static_cast<char>(c);
    before = c;
  }
  Names words = split(lower_case(spaced), ' ');
  std::erase(words, "");
  return words;
}

std::string shape_of(std::string_view name) {
  std::string shape;
  for (const char c : name) {
    const char kind = is_punctuation(c) ? c : c >= '0' && c <= '9' ? '9' : 'a';
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

bool has_digit(std::string_view name) {
  return std::ranges::any_of(name, [](char c) { return c >= '0' && c <= '9'; });
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace cosift
