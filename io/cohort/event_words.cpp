#include "io/cohort/event_words.h"

#include <algorithm>
#include <cctype>

#include "engine/base/text.h"
#include "io/names/name_parts.h"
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

std::optional<bool> tells_of_event(const std::string& value) {
  const std::string text = split(value, ':').back();
  if (const auto said = look_up(text); said && !said->meaning.is_answer)
    return said->meaning.is_event;
  const Names words = words_of(text);
  if (words.empty()) return std::nullopt;
  if (word_lists::other_words_for_dead.has(words[0])) return true;
  if (word_lists::other_words_for_alive.has(words[0])) return false;
  // Only these keep their sense whatever follows, which `relapse free` does not.
  const auto said = look_up(words[0]);
  if (!said || endpoint_of(words[0]) != Endpoint::death) return std::nullopt;
  return said->meaning.is_event;
}

std::optional<bool> sense_of_flag(const std::string& column) {
  Names words = words_of(column);
  std::erase_if(words, [](const std::string& word) { return word_lists::flag_fillers.has(word); });
  if (words.size() == 2 && words[1] == "event") words.pop_back();
  return words.size() == 1 ? tells_of_event(words[0]) : std::nullopt;
}

bool is_detail_of_death(const std::string& column) {
  const Names words = words_of(column);
  return word_lists::details_of_events.has_any(words) &&
         std::ranges::any_of(words, [](const auto& word) {
           return endpoint_of(word) == Endpoint::death && tells_of_event(word).value_or(false);
         });
}

Endpoint endpoint_of(const std::string& text) {
  const Names words = words_of(text);
  const auto has = [&](const WordList& stems) {
    return std::ranges::any_of(words, [&](const std::string& word) { return stems.starts(word); });
  };
  if (has(word_lists::recovery_stems)) return Endpoint::recovery;
  if (has(word_lists::disease_stems)) return Endpoint::disease;
  return has(word_lists::death_stems) || word_lists::other_words_for_dead.has_any(words)
             ? Endpoint::death
             : Endpoint::unnamed;
}

}  // namespace cosift
