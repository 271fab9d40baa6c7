#include "engine/checks/survival_columns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/index.h"

namespace cosift {
namespace {

// A way to write a date as a count of days, seconds or the like.
struct Calendar {
  std::string_view description;
  double first_year;
  double ticks_per_day;

  // Follow-up that began at 0 has some times far below these years, and ages have some above them.
  bool holds(double time) const {
    const double year = first_year + time / ticks_per_day / 365.25;
    return year >= 1980 && year < 2040;
  }
};

constexpr double seconds_per_day = 86400;
constexpr std::array calendars{
    Calendar{"days since 1970, as in R", 1970, 1},
    Calendar{"days since 1900, as in Excel", 1900, 1},
    Calendar{"days since 1960, as in SAS and Stata", 1960, 1},
    Calendar{"days since the year 1, as in Python and MATLAB", 1, 1},
    Calendar{"seconds since 1970", 1970, seconds_per_day},
    Calendar{"seconds since 1960, as in SAS", 1960, seconds_per_day},
    Calendar{"seconds since 1582, as in SPSS", 1582.8, seconds_per_day},
    Calendar{"milliseconds since 1970", 1970, 1e3 * seconds_per_day},
    Calendar{"microseconds since 1970", 1970, 1e6 * seconds_per_day},
    Calendar{"nanoseconds since 1970, as in pandas", 1970, 1e9 * seconds_per_day}};

bool is_calendar_year(double time) {
  return time >= 1900 && time < 2100;
}

bool is_year_and_month(double time) {
  const double month = std::fmod(time, 100);
  return is_calendar_year(time / 100) && month >= 1 && month <= 12;
}

bool is_year_month_and_day(double time) {
  return is_year_and_month(std::floor(time / 100)) && std::fmod(time, 100) <= 31;
}

bool ends_in_a_year(double time) {
  return time > 1e6 && time < 32e6 && is_calendar_year(std::fmod(time, 1e4));
}

// Empty unless nearly all are dates, written in one way.
std::string_view form_of_dates(const std::vector<double>& times) {
  const auto nearly_all = [&](auto is_date) {
    return 20 * std::ranges::count_if(times, is_date) >= 19 * std::ssize(times);
  };
  if (nearly_all(is_calendar_year)) return "calendar years";
  if (nearly_all(is_year_and_month)) return "yyyymm";
  if (nearly_all(is_year_month_and_day)) return "yyyymmdd";
  if (nearly_all(ends_in_a_year)) return "ddmmyyyy or mmddyyyy";
  for (const Calendar& calendar : calendars) {
    if (nearly_all(std::bind_front(&Calendar::holds, calendar))) return calendar.description;
  }
  return {};
}

void refuse_dates(std::vector<double> times, std::string_view name) {
  // A few real times may all be long.
  constexpr std::size_t least_evidence = 10;
  std::erase(times, 0);
  if (times.size() < least_evidence) return;
  const std::string_view form = form_of_dates(times);
  if (form.empty()) return;
  const auto [least, most] = std::ranges::minmax(times);
  throw input_error(
      "{} runs from {} to {}, which look like dates ({}). A time is the length of follow-up: "
      "subtract the date on which each sample's began. If these are lengths already, give them in "
      "a larger unit.",
      name, least, most, form);
}

// Zero is the time of a few real samples, and not of nearly all on one side.
void refuse_filled_gaps(const Outcome& outcome, std::string_view name) {
  constexpr Index least_evidence = 3;
  std::array<Index, 2> all{};
  std::array<Index, 2> zeros{};
  for (const Index i : outcome.known()) {
    ++all[outcome.events[i]];
    if (outcome.times[i] == 0) ++zeros[outcome.events[i]];
  }
  for (const int event : {0, 1}) {
    if (zeros[event] < least_evidence || 5 * zeros[event] < 4 * all[event] ||
        2 * zeros[1 - event] >= all[1 - event])
      continue;
    throw input_error(
        "{} is 0 for {} of the {} {}, as if gaps had been filled with 0. Give one column with the "
        "time of the event or else of the last follow-up.",
        name, zeros[event], all[event], event == 1 ? "samples with the event" : "censored samples");
  }
}

}  // namespace

void require_follow_up_times(const Outcome& outcome, std::string_view name) {
  if (outcome.kind != OutcomeKind::survival) return;
  refuse_dates(pick(outcome.times, outcome.known()), name);
  refuse_filled_gaps(outcome, name);
}

}  // namespace cosift
