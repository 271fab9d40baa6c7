#include "engine/models/linear_model.h"

#include <algorithm>
#include <cmath>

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

int call_of(const LinearModel& model, const ClassTable& table, Index sample) {
  const auto [threshold, least_probability] = model.calling;
  const int likeliest = table.best(sample);
  if (std::exp(table.of(sample)[likeliest]) < least_probability) return no_call;
  if (!model.calling.has_threshold()) return likeliest;
  const int positive = model.parts[0].target;
  return std::exp(table.of(sample)[positive]) >= threshold ? positive : 1 - positive;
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

double BaselineHazard::survival(double time, double risk) const {
  const Index passed = std::ranges::upper_bound(times, time) - times.begin();
  return passed == 0 ? 1 : std::exp(-std::exp(std::log(cumulative[passed - 1]) + risk));
}

Outcome LinearModel::outcome() const {
  if (link == Link::log_hazard) return Outcome::survival;
  return link == Link::identity ? Outcome::continuous : Outcome::classes;
}

Indices LinearModel::features() const {
  std::vector<bool> is_used;
  for (const LogOdds& part : parts) {
    for (const Term& term : part.terms) {
      is_used.resize(std::max<Index>(std::ssize(is_used), term.feature + 1));
      is_used[term.feature] = true;
    }
  }
  return where(std::ssize(is_used), [&](Index j) { return is_used[j]; });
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

void ClassTable::append(const ClassTable& from, Index sample) {
  append(from.of(sample));
  if (!from.calls.empty()) calls.push_back(from.calls[sample]);
}

ClassTable ClassTable::gathered(const Communicator& comm) const {
  return {classes, comm.gather(std::span(values)), comm.gather(std::span(calls))};
}

int ClassTable::best(Index sample) const {
  const auto row = of(sample);
  // Above the solvers' error, which differs in a fit that was resumed.
  constexpr double tie = 1e-6;
  const double bar = std::ranges::max(row) - tie;
  return static_cast<int>(std::ranges::find_if(row, [&](double value) { return value >= bar; }) -
                          row.begin());
}

void make_calls(ClassTable& table, const LinearModel& model) {
  table.calls.resize(model.calling.is_default() ? 0 : table.samples());
  for (Index i = 0; i < std::ssize(table.calls); ++i) table.calls[i] = call_of(model, table, i);
}

ClassTable predictions_from(const LinearModel& model,
                            const std::vector<std::vector<double>>& margins) {
  if (model.outcome() != Outcome::classes) return {1, margins.at(0)};
  ClassTable table{model.classes, std::vector<double>(margins.at(0).size() * model.classes)};
  for (std::size_t k = 0; k < model.parts.size(); ++k) {
    const int target = model.parts[k].target;
    for (Index i = 0; i < table.samples(); ++i) {
      const double margin = margins[k][i];
      table.of(i)[target] = model.link == Link::softmax ? margin : -softplus(-margin);
      if (model.classes == 2) table.of(i)[1 - target] = -softplus(margin);
    }
  }
  if (model.classes > 2) {
    for (Index i = 0; i < table.samples(); ++i) normalise_logs(table.of(i));
  }
  make_calls(table, model);
  return table;
}

ClassTable predictions(const LinearModel& model, const Samples& samples,
                       const Covariates& covariates) {
  std::vector<std::vector<double>> margins;
  for (const LogOdds& part : model.parts) margins.push_back(part.of(samples, covariates));
  return predictions_from(model, margins);
}

ClassTable log_probabilities(const LinearModel& model, const Samples& samples,
                             const Covariates& covariates) {
  return predictions(model, samples, covariates);
}

}  // namespace cosift
