#include "engine/models/linear_model.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/base/ranking.h"
#include "engine/families/logistic.h"

namespace cosift {
namespace {

void normalise_logs(std::span<double> logs) {
  const double largest = std::ranges::max(logs);
  double total = 0;
  for (const double value : logs) total += std::exp(value - largest);
  for (double& value : logs) value = value - largest - std::log(total);
}

}  // namespace

std::vector<double> LogOdds::of(const Samples& samples, const Covariates& covariates) const {
  std::vector<Term> rising = terms;
  std::ranges::sort(rising, {}, &Term::feature);
  Indices features;
  for (const Term& term : rising) features.push_back(term.feature);
  std::vector<double> values(features.size());
  std::vector<double> odds;
  for (Index i = 0; i < samples.local_count(); ++i) {
    samples.matrix.read(samples.rows[i], features, values.data());
    double margin = intercept;
    for (std::size_t j = 0; j < values.size(); ++j)
      margin += rising[j].weight * (std::isnan(values[j]) ? rising[j].mean : values[j]);
    for (std::size_t c = 0; c < covariate_weights.size(); ++c)
      margin += covariate_weights[c] * covariates[c][i];
    odds.push_back(calibration.slope * margin + calibration.offset);
  }
  return odds;
}

Indices LinearModel::features() const {
  std::set<Index> used;
  for (const LogOdds& part : parts) {
    for (const Term& term : part.terms) used.insert(term.feature);
  }
  return {used.begin(), used.end()};
}

Indices LinearModel::strongest_first() const {
  const Indices used = features();
  std::vector<double> sizes(used.size());
  for (const LogOdds& part : parts) {
    for (const Term& term : part.terms) {
      double& size = sizes[std::ranges::lower_bound(used, term.feature) - used.begin()];
      size = std::max(size, std::abs(term.std_weight));
    }
  }
  return pick(used, best_first(sizes));
}

void LinearModel::renumber(const Indices& new_number) {
  for (LogOdds& part : parts) {
    for (Term& term : part.terms) term.feature = new_number[term.feature];
  }
}

int ClassTable::best(Index sample) const {
  const auto row = of(sample);
  const double bar = std::ranges::max(row) - 1e-9;
  return static_cast<int>(std::ranges::find_if(row, [&](double value) { return value >= bar; }) -
                          row.begin());
}

ClassTable log_probabilities(const LinearModel& model, const Samples& samples,
                             const Covariates& covariates) {
  ClassTable table{model.classes, std::vector<double>(samples.local_count() * model.classes)};
  for (const LogOdds& part : model.parts) {
    const std::vector<double> margins = part.of(samples, covariates);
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
