#include "io/cohort/outcomes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "engine/base/error.h"
#include "engine/checks/survival_columns.h"
#include "io/cohort/event_witnesses.h"
#include "io/cohort/event_words.h"
#include "io/names/name_parts.h"
#include "io/source/labels.h"
#include "io/text/digit_groups.h"
#include "io/text/records.h"
#include "io/text/spelling.h"
#include "io/text/word_list.h"

namespace cosift {

namespace {

std::vector<double> read_numbers(const InputFile& file, const std::string& column,
                                 std::string_view option, std::string_view other_mend,
                                 Names& notes) {
  constexpr double largest = 1e100;
  const Names texts = with_plain_numbers(file.column(column));
  const bool has_commas = has_decimal_commas(texts);
  if (has_commas) notes.push_back(fmt::format("Column '{}' has decimal commas.", column));
  std::vector<double> numbers;
  for (const std::string& text : texts) {
    const double number =
        (has_commas ? parse_decimal_comma(text) : parse_number(text)).value_or(NAN);
    if (!text.empty() && !(std::abs(number) < largest)) {
      throw input_error(
          "{} needs numbers in column '{}', and sample '{}' has '{}'. {}", option, column,
          file.sample_names()[numbers.size()], text,
          text.find(',') != std::string::npos && parse_number(split(text, ',')[0])
              ? "Write them with a decimal point and no separator of thousands."
              : fmt::format("Correct it; if it means unknown, name it with ⟦missing⟧.{}",
                            other_mend));
    }
    numbers.push_back(number);
  }
  return numbers;
}

void refuse_written_dates(const InputFile& file, const std::string& column) {
  const WordList shapes("9-9-9, 9/9/9, 9.9.9, 9-a-9");
  const Names texts = file.column(column);
  const auto date = std::ranges::find_if(
      texts, [&](const std::string& text) { return shapes.starts(shape_of(text)); });
  if (date == texts.end()) return;
  throw input_error(
      "column '{}' holds dates: sample '{}' has '{}'. ⟦time⟧ is the length of follow-up: subtract "
      "the date on which each sample's began.",
      column, file.sample_names()[date - texts.begin()], *date);
}

std::vector<double> read_times(const InputFile& file, const std::string& column, Names& notes) {
  refuse_written_dates(file, column);
  const std::vector<double> times = read_numbers(
      file, column, "⟦time⟧", " A time is the length of follow-up, in any unit.", notes);
  const Indices negative = where(std::ssize(times), [&](Index i) { return times[i] < 0; });
  if (negative.empty()) return times;
  throw input_error(
      "column '{}' has a negative time for {}: {} has {}. Correct it, or write NA if it is "
      "unknown.",
      column, counted(std::ssize(negative), "sample"), file.sample_names()[negative[0]],
      times[negative[0]]);
}

// "Alive (30), Dead (12)".
std::string list_values(const Labels& status, const Indices& values) {
  const Indices sizes = status.class_sizes();
  Names names;
  for (const Index k : values) names.push_back(fmt::format("{} ({})", status.classes[k], sizes[k]));
  return list_names(names, 6);
}

// The value that is plainly the event, or none if all plainly are not.
int plain_event(const Labels& status, const std::string& column) {
  const auto ask = [&](std::string_view doubt) {
    return input_error("column '{}' holds {}{}. Say which value is the event with ⟦event-value⟧.",
                       column, list_values(status, sequence(std::ssize(status.classes))), doubt);
  };
  if (status.classes.size() > 10) throw ask(", too many values for ⟦event⟧: is it the time?");
  std::vector<EventWord> words;
  for (const std::string& value : status.classes) {
    if (const auto word = event_word(value)) words.push_back(*word);
  }
  const bool are_opposites = words.size() == 2 && words[0].is_event != words[1].is_event &&
                             words[0].is_answer == words[1].is_answer;
  if (words.size() < status.classes.size() || (words.size() > 1 && !are_opposites))
    throw ask(", whose meaning is not plain");
  if (!words.empty() && words[0].is_answer && may_mark_survivors(column))
    throw ask(", and by its name it may mark the samples that had no event");
  const auto event = std::ranges::find(words, true, &EventWord::is_event);
  return event == words.end() ? Labels::none : static_cast<int>(event - words.begin());
}

int named_event(const Labels& status, const std::string& column, const std::string& name) {
  const std::optional<int> event = find_class(status.classes, std::string(trim(name)));
  if (!event) {
    throw input_error("⟦event-value⟧ is '{}', which column '{}' does not hold.{} Give one of: {}.",
                      name, column, did_you_mean(name, status.classes), list_names(status.classes));
  }
  for (const std::string& other : status.classes) {
    if (other != status.classes[*event] && are_synonyms(other, status.classes[*event])) {
      throw input_error(
          "column '{}' holds both '{}' and '{}', and only the first would be the event. Spell them "
          "alike.",
          column, status.classes[*event], other);
    }
  }
  return *event;
}

void read_events(const InputFile& file, const OutcomeColumns& columns, SampleOutcomes& outcomes) {
  const Labels status = Labels::from_values(file.column(columns.event)).merged();
  const int event = columns.event_value.empty()
                        ? plain_event(status, columns.event)
                        : named_event(status, columns.event, columns.event_value);
  for (const int code : status.codes)
    outcomes.outcome.events.push_back(code == Labels::none ? Labels::none
                                                           : static_cast<int>(code == event));
  if (event == Labels::none) return;
  outcomes.event_value = status.classes[event];
  if (columns.event_value.empty()) {
    require_uncontradicted(file, columns.event, outcomes.outcome.events,
                           /*is_answer=*/!tells_of_event(outcomes.event_value).has_value());
  }
  const Indices others = where(std::ssize(status.classes), [&](Index k) { return k != event; });
  outcomes.notes.push_back(
      fmt::format("In column '{}' the event is '{}'.", columns.event, outcomes.event_value));
  if (others.size() > 1) {
    outcomes.warnings.push_back(
        fmt::format("all other values of column '{}' count as censored: {}.", columns.event,
                    list_values(status, others)));
  } else if (others.empty() && status.labelled().size() < status.codes.size()) {
    outcomes.warnings.push_back(fmt::format(
        "column '{}' holds only '{}' and gaps, so no sample is censored. If a gap means "
        "no event, fill it in.",
        columns.event, outcomes.event_value));
  }
}

// A column such as days_to_death has no time for the living, and the others alone mislead.
void check_one_sided_times(const OutcomeColumns& columns, SampleOutcomes& outcomes) {
  std::array<Index, 2> all{};
  std::array<Index, 2> lacking{};
  for (std::size_t i = 0; i < outcomes.outcome.events.size(); ++i) {
    if (outcomes.outcome.events[i] == Labels::none) continue;
    ++all[outcomes.outcome.events[i]];
    if (std::isnan(outcomes.outcome.times[i])) ++lacking[outcomes.outcome.events[i]];
  }
  for (const int event : {0, 1}) {
    if (2 * lacking[event] <= all[event] || 2 * lacking[1 - event] >= all[1 - event]) continue;
    const std::string problem = fmt::format(
        "column '{}' has no time for {} of the {} samples {} the event, so the results will be "
        "biased. Give one column with the time of the event or else of the last follow-up.",
        columns.time, lacking[event], all[event], event == 1 ? "with" : "without");
    if (5 * lacking[event] >= 4 * all[event] && lacking[event] >= 3)
      throw input_error("{} If a real time was taken as missing, name it with ⟦not-missing⟧.",
                        problem);
    outcomes.warnings.push_back(problem);
  }
}

// "column 'a'", or "column 'a' or 'b'".
std::string describe(const OutcomeColumns& columns) {
  return columns.response.empty() ? fmt::format("column '{}' or '{}'", columns.time, columns.event)
                                  : fmt::format("column '{}'", columns.response);
}

}  // namespace

SampleOutcomes read_outcomes(const InputFile& file, const OutcomeColumns& columns,
                             std::string_view fate) {
  SampleOutcomes outcomes{{columns.kind()}};
  Outcome& outcome = outcomes.outcome;
  if (!columns.response.empty()) {
    outcome.responses = read_numbers(file, columns.response, "⟦response⟧",
                                     " If the column holds classes, use ⟦label⟧.", outcomes.notes);
  } else {
    if (&file.annotation(columns.time) == &file.annotation(columns.event)) {
      throw input_error(
          "⟦time⟧ and ⟦event⟧ both name column '{}'. Give one with the length of follow-up, and "
          "one that says whether it ended in the event.",
          columns.time);
    }
    outcome.times = read_times(file, columns.time, outcomes.notes);
    read_events(file, columns, outcomes);
    check_one_sided_times(columns, outcomes);
    for (std::size_t i = 0; i < outcome.times.size(); ++i) {
      if (std::isnan(outcome.times[i])) outcome.events[i] = unlabelled;
      if (outcome.events[i] == unlabelled) outcome.times[i] = NAN;
    }
    require_follow_up_times(outcome, fmt::format("column '{}'", columns.time));
  }
  const Indices missing =
      where(outcome.size(), [&](Index i) { return std::isnan(outcome.measurements()[i]); });
  if (!missing.empty()) {
    outcomes.warnings.push_back(
        fmt::format("{} {} with no value in {}: {}.", fate, counted(std::ssize(missing), "sample"),
                    describe(columns), list_names(pick(file.sample_names(), missing), 3)));
  }
  return outcomes;
}

void require_learnable(const SampleOutcomes& outcomes, const OutcomeColumns& columns,
                       const std::string& file) {
  const std::vector<int>& events = outcomes.outcome.events;
  const std::vector<double>& values = outcomes.outcome.measurements();
  const Indices known = outcomes.outcome.known();
  if (known.size() < 2) {
    throw input_error(
        "'{}' has an outcome for {}, and at least 2 are needed: the others have no value in {}. "
        "Fill them in, or name another column.",
        file, counted(std::ssize(known), "sample"), describe(columns));
  }
  const auto [least, most] = std::ranges::minmax(pick(values, known));
  if (!columns.response.empty()) {
    if (least < most) return;
    throw input_error(
        "column '{}' of '{}' is {} for every sample, so there is nothing to predict. Give "
        "⟦response⟧ a column that varies.",
        columns.response, file, least);
  }
  const Indices ended = where(std::ssize(events), [&](Index i) { return events[i] == 1; });
  if (ended.empty()) {
    throw input_error(
        "column '{}' of '{}' has no event among the {} with a time, so there is nothing to learn "
        "from. Check the column, or say which value is the event with ⟦event-value⟧.",
        columns.event, file, counted(std::ssize(known), "sample"));
  }
  const double first = std::ranges::min(pick(values, ended));
  const auto outlives = [&](Index i) {
    return events[i] == 0 ? values[i] >= first : values[i] > first;
  };
  if (std::ranges::any_of(known, outlives)) return;
  throw input_error(
      "in column '{}' of '{}' every event is at time {} and no sample outlives it, so none can be "
      "ranked above another. Give ⟦time⟧ the length of each sample's follow-up.",
      columns.time, file, first);
}

}  // namespace cosift
