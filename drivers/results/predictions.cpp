#include "drivers/results/predictions.h"

#include <cmath>

namespace cosift {

Names PredictionColumns::header() const {
  Names header{"sample", cohort.outcome == Outcome::survival ? "risk" : "predicted"};
  for (const std::string& name : cohort.classes) header.push_back("p_" + name);
  for (const double time : horizons) header.push_back("survival_" + number_text(time));
  return header;
}

std::vector<Cell> PredictionColumns::row(Index sample, const ClassTable& predictions,
                                         const ClassTable& survival) const {
  std::vector<Cell> cells{cohort.sample_name(sample)};
  if (cohort.outcome == Outcome::classes) {
    const int call = predictions.call(sample);
    cells.emplace_back(call == no_call ? "" : cohort.classes[call]);
    for (const double value : predictions.of(sample)) cells.emplace_back(std::exp(value));
    return cells;
  }
  cells.emplace_back(predictions.values[sample]);
  if (!horizons.empty())
    cells.insert(cells.end(), survival.of(sample).begin(), survival.of(sample).end());
  return cells;
}

Names PredictionColumns::truth_header() const {
  if (cohort.outcome == Outcome::survival) return {"time", "event"};
  return {cohort.outcome == Outcome::classes ? "label" : "response"};
}

std::vector<Cell> PredictionColumns::truth_row(Index sample) const {
  const int label = cohort.labels[sample];
  if (cohort.outcome == Outcome::classes) return {label == unlabelled ? "" : cohort.classes[label]};
  if (cohort.outcome == Outcome::continuous) return {cohort.values[sample]};
  return {cohort.values[sample], label == unlabelled ? NAN : real(label)};
}

}  // namespace cosift
