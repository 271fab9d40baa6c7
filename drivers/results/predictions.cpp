#include "drivers/results/predictions.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cosift {

Names PredictionColumns::header() const {
  Names header{"sample", cohort.outcome.kind == OutcomeKind::survival ? "risk" : "predicted"};
  for (const std::string& name : cohort.outcome.classes) header.push_back("p_" + name);
  if (cohort.outcome.kind == OutcomeKind::classes) header.emplace_back("confidence");
  if (has_typicality) header.insert(header.end(), {"typicality", "atypical"});
  for (const double time : horizons) header.push_back("survival_" + number_text(time));
  if (cohort.outcome.kind == OutcomeKind::survival) header.emplace_back("risk_group");
  return header;
}

std::vector<Cell> PredictionColumns::row(Index sample, const PredictionTable& predictions,
                                         const PredictionTable& survival) const {
  std::vector<Cell> cells{cohort.sample_name(sample)};
  if (cohort.outcome.kind == OutcomeKind::classes) {
    const int call = predictions.call(sample);
    cells.emplace_back(call == no_call ? "" : cohort.outcome.classes[call]);
    for (const double value : predictions.of(sample)) cells.emplace_back(std::exp(value));
    cells.emplace_back(std::exp(std::ranges::max(predictions.of(sample))));
    if (!has_typicality) return cells;
    const double typicality = predictions.typicality_of(sample);
    cells.emplace_back(typicality);
    cells.emplace_back(
        std::isnan(typicality) ? NAN : static_cast<double>(predictions.is_atypical(sample)));
    return cells;
  }
  cells.emplace_back(predictions.values[sample]);
  if (!horizons.empty())
    cells.insert(cells.end(), survival.of(sample).begin(), survival.of(sample).end());
  if (cohort.outcome.kind != OutcomeKind::survival) return cells;
  constexpr std::array groups{"", "low", "middle", "high"};
  cells.emplace_back(
      groups.at(predictions.calls.empty() ? 0 : predictions.calls[sample] - no_call));
  return cells;
}

Names PredictionColumns::truth_header() const {
  if (cohort.outcome.kind == OutcomeKind::survival) return {"time", "event"};
  return {cohort.outcome.kind == OutcomeKind::classes ? "label" : "response"};
}

std::vector<Cell> PredictionColumns::truth_row(Index sample) const {
  const Outcome& outcome = cohort.outcome;
  if (outcome.kind == OutcomeKind::continuous) return {outcome.responses[sample]};
  if (outcome.kind == OutcomeKind::survival)
    return {outcome.times[sample],
            outcome.events[sample] == unlabelled ? NAN : real(outcome.events[sample])};
  return {outcome.labels[sample] == unlabelled ? "" : outcome.classes[outcome.labels[sample]]};
}

}  // namespace cosift
