#include "engine/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "engine/base/error.h"

namespace cosift {
namespace {

// Edits that turn one text into the other; swapping two neighbours is one edit.
Index edit_distance(std::string_view a, std::string_view b) {
  Indices before_last(b.size() + 1);
  Indices last = sequence(std::ssize(b) + 1);
  Indices row(b.size() + 1);
  for (Index i = 1; i <= std::ssize(a); ++i) {
    row[0] = i;
    for (Index j = 1; j <= std::ssize(b); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
    std::swap(before_last, last);
    std::swap(last, row);
  }
  return last.back();
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || stop != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::string number_text(double value) {
  return fmt::format("{}", value + 0.0);  // No "-0".
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

Names split(std::string_view text, char separator) {
  Names parts;
  while (true) {
    const auto stop = text.find(separator);
    parts.emplace_back(trim(text.substr(0, stop)));
    if (stop == std::string_view::npos) return parts;
    text.remove_prefix(stop + 1);
  }
}

std::string list_names(std::span<const std::string> names, Index most) {
  if (names.empty()) return "none";
  const Index shown = std::min(most, std::ssize(names));
  std::string text = fmt::format("{}", fmt::join(names.first(shown), ", "));
  if (shown < std::ssize(names)) text += fmt::format(" and {} more", std::ssize(names) - shown);
  return text;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string did_you_mean(std::string_view name, std::span<const std::string> known) {
  const std::string typed = lower_case(name);
  const Index allowed = 1 + std::ssize(typed) / 4;
  const std::string* nearest = nullptr;
  Index least = allowed + 1;
  for (const std::string& candidate : known) {
    const std::string lower = lower_case(candidate);
    Index distance = edit_distance(typed, lower);
    if (typed.size() >= 3 && lower.starts_with(typed)) distance = std::min(distance, allowed);
    if (distance < least && distance < std::ssize(lower)) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? fmt::format(" Did you mean '{}'?", *nearest) : "";
}

Names repeated_names(std::span<const std::string> names) {
  std::unordered_map<std::string_view, int> seen(names.size());
  Names repeated;
  for (const std::string& name : names) {
    if (++seen[name] == 2) repeated.push_back(name);
  }
  return repeated;
}

std::optional<Index> find_name(const Names& known, const std::string& name) {
  if (const auto exact = std::ranges::find(known, name); exact != known.end())
    return exact - known.begin();
  const Indices alike =
      where(std::ssize(known), [&](Index k) { return lower_case(known[k]) == lower_case(name); });
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

Index require_name(const Names& known, const std::string& name, std::string_view kind,
                   const std::string& file) {
  const std::optional<Index> found = find_name(known, name);
  if (!found) {
    throw input_error("'{}' has no {} '{}'.{} Its {}s are: {}.", file, kind, name,
                      did_you_mean(name, known), kind, list_names(known, 30));
  }
  if (std::ranges::count(known, known[*found]) > 1)
    throw input_error("'{}' has more than one {} '{}'. Rename one.", file, kind, name);
  return *found;
}

}  // namespace cosift
