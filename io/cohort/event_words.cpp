#include "io/cohort/event_words.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "engine/base/text.h"

namespace cosift {

namespace {

struct Synonyms {
  EventWord meaning;
  Names words;
};

const std::vector<Synonyms> vocabulary{
    {{true, true}, {"1", "true", "t", "yes", "y"}},
    {{false, true}, {"0", "false", "f", "no", "n"}},
    {{true, false}, {"dead", "deceased", "died", "death"}},
    {{false, false}, {"alive", "living"}},
    {{true, false}, {"event"}},
    {{false, false}, {"censored", "censor", "no event"}},
    {{true, false}, {"relapse", "relapsed", "recurrence", "recurred", "recurred/progressed"}},
    {{true, false}, {"progression", "progressed"}},
    {{false, false},
     {"no relapse", "no recurrence", "no progression", "diseasefree", "disease free",
      "disease-free", "progressionfree"}},
};

const Synonyms* look_up(const std::string& value) {
  const std::optional<double> number = parse_number(value);
  const std::string word = number ? number_text(*number) : lower_case(value);
  const auto found = std::ranges::find_if(
      vocabulary, [&](const Synonyms& set) { return std::ranges::count(set.words, word) > 0; });
  return found == vocabulary.end() ? nullptr : &*found;
}

// cBioPortal's 1:DECEASED. The code decides, unless the text says the opposite.
std::optional<EventWord> coded_word(const std::string& code, const std::string& text) {
  if (code != "0" && code != "1") return std::nullopt;
  const Synonyms* said = look_up(text);
  if (said == nullptr) said = look_up(split(text, ' ').front());
  if (said == nullptr) return EventWord{code == "1", true};
  if (said->meaning.is_event != (code == "1")) return std::nullopt;
  return said->meaning;
}

}  // namespace

std::optional<EventWord> event_word(const std::string& value) {
  if (const Synonyms* set = look_up(value)) return set->meaning;
  const Names parts = split(value, ':');
  return parts.size() == 2 ? coded_word(parts[0], parts[1]) : std::nullopt;
}

bool are_synonyms(const std::string& a, const std::string& b) {
  const Synonyms* set = look_up(split(a, ':').back());
  return set != nullptr && set == look_up(split(b, ':').back());
}

bool may_mark_survivors(const std::string& column) {
  // CNSR is CDISC's name, and its 1 is a censored time.
  const Names stems{"cens",      "cnsr",     "alive", "living",    "survived", "survives",
                    "surviving", "survivor", "free",  "remission", "lost"};
  std::string name = lower_case(column);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  const auto is_in_name = [&](const std::string& stem) {
    return name.find(stem) != std::string::npos;
  };
  const auto negates = [](const std::string& word) {
    return word == "no" || word == "not" || word == "non" || word == "without";
  };
  return name == "survival" || name == "survive" || name == "live" ||
         std::ranges::any_of(stems, is_in_name) || std::ranges::any_of(split(name, ' '), negates);
}

}  // namespace cosift
