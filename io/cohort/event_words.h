#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cosift {

// How clinical tables say whether a patient had the event.

/// What a value says, if that is plain.
struct EventWord {
  bool is_event;
  /// Whether it is a mere yes or no, such as 1 or FALSE, whose sense is in the column's name.
  bool is_answer;
};

std::optional<EventWord> event_word(const std::string& value);

/// Whether two values are words for one thing, as Dead and deceased are, or 1 and TRUE.
bool are_synonyms(const std::string& a, const std::string& b);

/// Whether a yes in a column of this name could well mean that there was no event.
bool may_mark_survivors(const std::string& column);

/// Whether a value in words, such as Died of Disease or 0:LIVING, tells of an event or of none.
std::optional<bool> tells_of_event(const std::string& value);

/// Whether a yes is the event, if the column's name is plain: dead, is_alive, censored.
std::optional<bool> sense_of_flag(const std::string& column);

/// Whether only the dead have a value in a column of this name: days_to_death.
bool is_detail_of_death(const std::string& column);

enum class Endpoint : std::uint8_t { unnamed, death, disease, recovery };

/// What a column's name or a value speaks of.
Endpoint endpoint_of(const std::string& text);

}  // namespace cosift
