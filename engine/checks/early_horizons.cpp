#include "engine/checks/early_horizons.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/text.h"

namespace cosift {

Findings early_horizons(const std::vector<double>& horizons, std::vector<double> event_times) {
  if (horizons.empty() || event_times.empty()) return {};
  std::ranges::sort(event_times);
  const double first = event_times[0];
  const double median = event_times[event_times.size() / 2];
  // A large cohort has an event in its first days, which must not hide the wrong unit.
  const bool are_all_tiny = 50 * std::ranges::max(horizons) < median;
  Names early;
  for (const double time : horizons) {
    if (time > 0 && (time < first || are_all_tiny)) early.push_back(number_text(time));
  }
  if (early.empty()) return {};
  return {
      {Finding::Kind::early_horizon, list_names(early), Finding::Action::warned,
       fmt::format("the {} {} {} before {} in training, so survival is all but certain. The "
                   "first event is at {:g}, and the median one at {:g}. Check that ⟦horizon⟧ is "
                   "in the unit of the times.",
                   early.size() == 1 ? "horizon" : "horizons", list_names(early),
                   early.size() == 1 ? "is" : "are",
                   are_all_tiny ? "nearly all events" : "the first event", first, median)}};
}

}  // namespace cosift
