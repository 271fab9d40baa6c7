#include "io/text/digit_groups.h"

#include <algorithm>

#include "io/text/records.h"

namespace cosift {

namespace {

std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"'", "\u00A0", "\u2009", "\u2019", "\u202F"}) {
    for (auto at = plain.find(space); at != std::string::npos; at = plain.find(space, at))
      plain.replace(at, space.size(), " ");
  }
  return plain;
}

// Whether each fourth character from the end is the mark, and the others are digits.
bool is_in_threes(std::string_view whole, char mark) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  if (whole.starts_with('0') || whole.size() % 4 == 0) return false;
  for (std::size_t k = 0; k < whole.size(); ++k) {
    const bool is_digit = whole[k] >= '0' && whole[k] <= '9';
    if ((whole.size() - k) % 4 == 0 ? whole[k] != mark : !is_digit) return false;
  }
  return true;
}

}  // namespace

std::optional<double> parse_grouped(std::string_view text, char mark) {
  std::string plain = mark == ' ' ? with_plain_spaces(text) : std::string(text);
  const std::size_t decimal = plain.find_first_of(mark == ',' ? "." : mark == '.' ? "," : ".,");
  if (const std::size_t last = plain.rfind(mark); last != std::string::npos) {
    if (last > decimal || !is_in_threes(std::string_view(plain).substr(0, decimal), mark))
      return std::nullopt;
    std::erase(plain, mark);
  }
  std::ranges::replace(plain, ',', '.');
  return parse_number(plain);
}

std::optional<char> proven_group_mark(std::string_view text) {
  constexpr std::size_t shortest = 7;
  if (text.size() < shortest || text.find_first_of("+-123456789") != 0) return std::nullopt;
  const auto is_mark = [](char c) { return c == ',' || c == '.' || c == ' '; };
  if (std::ranges::count_if(with_plain_spaces(text), is_mark) < 2) return std::nullopt;
  for (const char mark : {',', '.', ' '}) {
    if (parse_grouped(text, mark)) return mark;
  }
  return std::nullopt;
}

std::optional<char> common_group_mark(std::span<const std::string> values) {
  for (const std::string& proof : values) {
    const std::optional<char> mark = proven_group_mark(proof);
    if (!mark) continue;
    const auto contradicts = [&](const std::string& value) {
      return !parse_grouped(value, *mark) && (is_number(value) || proven_group_mark(value));
    };
    return std::ranges::any_of(values, contradicts) ? std::nullopt : mark;
  }
  return std::nullopt;
}

Names with_plain_numbers(Names values, bool decimal_commas) {
  const std::optional<char> mark = common_group_mark(values);
  if (!mark && !decimal_commas) return values;
  for (std::string& value : values) {
    // Whole numbers stay as they are written, since they may be IDs.
    if (value.find_first_not_of("0123456789") == std::string::npos) continue;
    const std::optional<double> number = mark ? parse_grouped(value, *mark)
                                         : value.find(',') != std::string::npos
                                             ? parse_decimal_comma(value)
                                             : std::nullopt;
    if (number) value = number_text(*number);
  }
  return values;
}

}  // namespace cosift
