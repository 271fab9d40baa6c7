#include "io/cohort/event_words.h"

#include <algorithm>
#include <cctype>

#include "engine/base/text.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

struct Synonyms {
  EventWord meaning;
  const WordList* words;
};

std::optional<Synonyms> look_up(const std::string& value) {
  const std::optional<double> number = parse_number(value);
  const std::string word = number ? number_text(*number) : lower_case(value);
  if (word_lists::yes.has(word)) return Synonyms{{true, true}, &word_lists::yes};
  if (word_lists::no.has(word)) return Synonyms{{false, true}, &word_lists::no};
  for (const auto& [is_event, words] : word_lists::events) {
    if (words.has(word)) return Synonyms{{is_event, false}, &words};
  }
  return std::nullopt;
}

// cBioPortal's 1:DECEASED. The code decides, unless the text says the opposite.
std::optional<EventWord> coded_word(const std::string& code, const std::string& text) {
  if (code != "0" && code != "1") return std::nullopt;
  auto said = look_up(text);
  if (!said) said = look_up(split(text, ' ').front());
  if (!said) return EventWord{code == "1", true};
  if (said->meaning.is_event != (code == "1")) return std::nullopt;
  return said->meaning;
}

}  // namespace

std::optional<EventWord> event_word(const std::string& value) {
  if (const auto set = look_up(value)) return set->meaning;
  const Names parts = split(value, ':');
  return parts.size() == 2 ? coded_word(parts[0], parts[1]) : std::nullopt;
}

bool are_synonyms(const std::string& a, const std::string& b) {
  const auto first = look_up(split(a, ':').back());
  const auto second = look_up(split(b, ':').back());
  return first && second && first->words == second->words;
}

bool may_mark_survivors(const std::string& column) {
  std::string name = lower_case(column);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return word_lists::survivor_titles.has(name) || word_lists::survivor_stems.occurs_in(name) ||
         word_lists::negations.has_any(split(name, ' '));
}

}  // namespace cosift
