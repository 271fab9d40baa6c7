#pragma once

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

}  // namespace cosift
