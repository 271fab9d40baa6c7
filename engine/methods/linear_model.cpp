#include "engine/methods/linear_model.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/matrix/logistic.h"

namespace cosift {
namespace {

std::vector<double> margins_of(const LogOdds& part, const Samples& samples) {
  Indices features;
  std::vector<double> weights;
  for (const Term& term : part.terms) {
    features.push_back(term.feature);
    weights.push_back(term.weight);
  }
  std::vector<double> values(features.size());
  std::vector<double> margins;
  for (const Index row : samples.rows) {
    samples.matrix.read(row, features, values.data());
    margins.push_back(
        std::inner_product(values.begin(), values.end(), weights.begin(), part.intercept));
  }
  return margins;
}

void normalise_logs(std::span<double> logs) {
  const double largest = std::ranges::max(logs);
  double total = 0;
  for (const double value : logs) total += std::exp(value - largest);
  for (double& value : logs) value = value - largest - std::log(total);
}

}  // namespace

Indices LinearModel::features() const {
  std::set<Index> used;
  for (const LogOdds& part : parts) {
    for (const Term& term : part.terms) used.insert(term.feature);
  }
  return {used.begin(), used.end()};
}

int ClassTable::best(Index sample) const {
  const auto row = of(sample);
  return static_cast<int>(std::ranges::max_element(row) - row.begin());
}

ClassTable log_probabilities(const LinearModel& model, const Samples& samples) {
  ClassTable table{model.classes, std::vector<double>(samples.local_count() * model.classes)};
  for (const LogOdds& part : model.parts) {
    const std::vector<double> margins = margins_of(part, samples);
    for (Index i = 0; i < table.samples(); ++i) {
      table.of(i)[part.target] = -softplus(-margins[i]);
      if (model.classes == 2) table.of(i)[1 - part.target] = -softplus(margins[i]);
    }
  }
  if (model.classes > 2) {
    for (Index i = 0; i < table.samples(); ++i) normalise_logs(table.of(i));
  }
  return table;
}

}  // namespace cosift
