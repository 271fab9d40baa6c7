#include "io/text/word_list.h"

#include <algorithm>

namespace cosift {

bool WordList::has(std::string_view word) const {
  return std::ranges::find(words_, word) != words_.end();
}

bool WordList::has_any(const Names& words) const {
  return std::ranges::any_of(words, [&](std::string_view word) { return has(word); });
}

bool WordList::has_all(const Names& words) const {
  return std::ranges::all_of(words, [&](std::string_view word) { return has(word); });
}

bool WordList::starts(std::string_view text) const {
  return std::ranges::any_of(words_, [&](std::string_view word) { return text.starts_with(word); });
}

bool WordList::ends(std::string_view text) const {
  return std::ranges::any_of(words_, [&](std::string_view word) { return text.ends_with(word); });
}

bool WordList::occurs_in(std::string_view text) const {
  return std::ranges::any_of(
      words_, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

}  // namespace cosift
