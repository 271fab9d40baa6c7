#include "io/cohort/event_witnesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "engine/base/error.h"
#include "engine/base/folds.h"
#include "io/cohort/event_words.h"

namespace cosift {
namespace {

// What a column says of each sample: that it had the event (1), that it had not (0), or nothing.
struct Testimony {
  Endpoint endpoint = Endpoint::unnamed;
  std::vector<int> events = {};
  std::array<std::string, 2> examples = {};  // A value for each verdict.

  void add(const std::string& value, std::optional<bool> had_event) {
    events.push_back(had_event ? static_cast<int>(*had_event) : unlabelled);
    if (had_event && examples[events.back()].empty()) examples[events.back()] = value;
  }

  bool has_both() const {
    return std::ranges::count(events, 0) > 0 && std::ranges::count(events, 1) > 0;
  }
};

// Living, or Died of Disease.
Testimony by_words(const std::string& name, const Names& values) {
  constexpr std::size_t most_levels = 50;
  Testimony testimony{endpoint_of(name)};
  std::unordered_map<std::string, std::optional<bool>> meanings;
  for (const std::string& value : values) {
    const auto [meaning, is_new] = meanings.try_emplace(value);
    if (meanings.size() > most_levels) return {};
    if (is_new) meaning->second = tells_of_event(value);
    if (is_new && meaning->second && testimony.endpoint == Endpoint::unnamed)
      testimony.endpoint = endpoint_of(value);
    testimony.add(value, meaning->second);
  }
  return testimony;
}

// A 1 under `dead` or `censored`, or any value but 0 under `days_to_death`.
Testimony by_name(const std::string& name, const Names& values) {
  const std::optional<bool> yes_is_event = sense_of_flag(name);
  if (!yes_is_event && !is_detail_of_death(name)) return {};
  Testimony testimony{endpoint_of(name)};
  for (const std::string& value : values) {
    if (!yes_is_event) {
      testimony.add(value, !value.empty() && parse_number(value) != 0.0);
    } else if (const auto word = event_word(value); word && word->is_answer) {
      testimony.add(value, word->is_event == *yes_is_event);
    } else {
      testimony.add(value, std::nullopt);
    }
  }
  return testimony;
}

Testimony testimony_of(const Annotation& column, bool trusts_names) {
  Names values;
  try {
    values = column.values();
  } catch (const Error&) {
    // A column that the run does not use need not be readable.
    return {};
  }
  Testimony testimony = by_words(column.name, values);
  return testimony.has_both() || !trusts_names ? testimony : by_name(column.name, values);
}

// Both of its verdicts must be turned: a related endpoint differs from the event on one side only.
bool is_opposite(const Testimony& testimony, const std::vector<int>& events) {
  constexpr Index least_evidence = 8;
  std::array<Index, 2> all{};
  std::array<Index, 2> turned{};
  for (std::size_t i = 0; i < testimony.events.size(); ++i) {
    const int said = testimony.events[i];
    if (said == unlabelled || events[i] == unlabelled) continue;
    ++all[said];
    if (said != events[i]) ++turned[said];
  }
  const auto is_turned = [&](int said) {
    return turned[said] >= 2 && 5 * turned[said] >= 4 * all[said];
  };
  return all[0] + all[1] >= least_evidence && is_turned(0) && is_turned(1);
}

}  // namespace

void require_uncontradicted(const InputFile& file, const std::string& column,
                            const std::vector<int>& events, bool is_answer) {
  const Annotation& flag = file.annotation(column);
  const Names values = flag.values();
  const auto value_for = [&](int event) {
    return values[std::ranges::find(events, event) - events.begin()];
  };
  if (std::ranges::count(events, 0) == 0 || std::ranges::count(events, 1) == 0) return;
  Endpoint own = endpoint_of(flag.name);
  if (own == Endpoint::unnamed) own = endpoint_of(value_for(1));
  for (const Annotation& other : file.source().sample_columns) {
    if (&other == &flag) continue;
    // Words outweigh a flag, whose name may be a misnomer: `censor` is often 1 for a death.
    const Testimony testimony = testimony_of(other, /*trusts_names=*/is_answer);
    const bool is_comparable = own == testimony.endpoint || own == Endpoint::unnamed ||
                               testimony.endpoint == Endpoint::unnamed;
    if (!is_comparable || !is_opposite(testimony, events)) continue;
    throw input_error(
        "column '{}' is '{}', which would be the event, where column '{}' is {}, and '{}' where "
        "that is '{}'. Say which value is the event with ⟦event-value⟧.",
        flag.name, value_for(1), other.name,
        testimony.examples[0].empty() ? "empty" : fmt::format("'{}'", testimony.examples[0]),
        value_for(0), testimony.examples[1]);
  }
}

}  // namespace cosift
