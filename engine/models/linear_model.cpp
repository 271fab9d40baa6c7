#include "engine/models/linear_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/algebra.h"
#include "engine/base/ranking.h"
#include "engine/cohort/panel_totals.h"
#include "engine/families/logistic.h"

namespace cosift {
namespace {

void normalise_logs(std::span<double> logs) {
  const double largest = std::ranges::max(logs);
  double total = 0;
  for (const double value : logs) total += std::exp(value - largest);
  const double log_total = std::log(total);
  for (double& value : logs) value = value - largest - log_total;
}

int call_of(const LinearModel& model, const PredictionTable& table, Index sample) {
  const auto [threshold, least_probability, withholds_atypical] = model.calling;
  const int likeliest = table.best(sample);
  if (std::exp(table.of(sample)[likeliest]) < least_probability) return no_call;
  if (withholds_atypical && table.is_atypical(sample)) return no_call;
  if (!model.calling.has_threshold()) return likeliest;
  const int positive = model.parts[0].target;
  return std::exp(table.of(sample)[positive]) >= threshold ? positive : 1 - positive;
}

// A risk that lies on a cut, as all do in a model without genes, is of the middle group.
int risk_group_of(const std::vector<double>& cuts, double risk) {
  constexpr double rounding = 1e-9;
  if (std::isnan(risk)) return no_call;
  return 1 - int{risk < cuts[0] - rounding} + int{risk > cuts[1] + rounding};
}

// The values of a model's features as it sees them: gaps filled, and held to their limits. A sparse
// row gives its stored values only, each less what a zero would have given.
class LimitedRow {
 public:
  LimitedRow(const LinearModel& model, const RowMatrix& matrix)
      : matrix_(matrix),
        features_(model.features()),
        is_used_(matrix.columns()),
        limits_(model.limits_by_column(matrix.columns())),
        means_(matrix.columns()) {
    for (const LinearPredictor& part : model.parts) {
      for (const Term& term : part.terms) {
        means_[term.feature] = term.mean;
        is_used_[term.feature] = 1;
      }
    }
  }

  double left_out(Index column) const { return matrix_.is_sparse() ? limited(column, 0) : 0; }

  const std::vector<std::pair<Index, double>>& read(Index row) {
    values_.clear();
    if (matrix_.is_sparse()) {
      matrix_.for_each_stored(row, [&](Index j, double value) {
        if (is_used_[j] != 0) values_.emplace_back(j, limited(j, value) - left_out(j));
      });
    } else {
      matrix_.with_row(row, [&](auto values) {
        for (const Index j : features_) values_.emplace_back(j, limited(j, values[j]));
      });
    }
    return values_;
  }

 private:
  double limited(Index j, double value) const {
    return std::clamp(std::isnan(value) ? means_[j] : value, limits_[j].low, limits_[j].high);
  }

  const RowMatrix& matrix_;
  Indices features_;
  std::vector<char> is_used_;
  std::vector<Limits> limits_;
  std::vector<double> means_;
  std::vector<std::pair<Index, double>> values_;
};

}  // namespace

std::vector<std::vector<double>> margins_of(const LinearModel& model, const Samples& samples,
                                            const Covariates& covariates) {
  const Index parts = std::ssize(model.parts);
  Matrix weights = Matrix::Zero(parts, samples.matrix.columns());
  for (Index k = 0; k < parts; ++k) {
    for (const Term& term : model.parts[k].terms) weights(k, term.feature) = term.weight;
  }
  std::vector margins(parts, std::vector<double>(samples.local_count()));
  const auto predict = [&](const Samples& some, Index i) {
    LimitedRow row(model, some.matrix);
    Vector intercepts = to_vector(each(model.parts, &LinearPredictor::intercept));
    for (Index k = 0; k < parts; ++k) {
      for (const Term& term : model.parts[k].terms)
        intercepts[k] += term.weight * row.left_out(term.feature);
    }
    Vector sums;
    for (const Index stored : some.rows) {
      sums = intercepts;
      for (const auto& [j, value] : row.read(stored)) sums += weights.col(j) * value;
      for (Index k = 0; k < parts; ++k) {
        const LinearPredictor& part = model.parts[k];
        for (std::size_t c = 0; c < part.covariate_weights.size(); ++c)
          sums[k] += part.covariate_weights[c] * covariates[c][i];
        margins[k][i] = part.calibration.slope * sums[k] + part.calibration.offset;
      }
      ++i;
    }
  };
  in_blocks_by_panel_totals(samples, model.features(), model.panel_total, predict);
  return margins;
}

LinearPredictor LinearPredictor::at_means() const {
  LinearPredictor bare{target, intercept, {}, covariate_weights, calibration, lambda};
  for (const Term& term : terms) bare.intercept += term.weight * term.mean;
  return bare;
}

double BaselineHazard::survival(double time, double risk) const {
  if (std::isnan(risk)) return risk;
  const Index passed = std::ranges::upper_bound(times, time) - times.begin();
  return passed == 0 ? 1 : std::exp(-std::exp(std::log(cumulative[passed - 1]) + risk));
}

OutcomeKind LinearModel::outcome() const {
  if (link == Link::log_hazard) return OutcomeKind::survival;
  return link == Link::identity ? OutcomeKind::continuous : OutcomeKind::classes;
}

const BaselineHazard& LinearModel::baseline_of(int stratum) const {
  for (const int code : {stratum, across_studies(stratum)}) {
    if (by_stratum.contains(code)) return by_stratum.at(code);
  }
  return baseline;
}

Indices LinearModel::features() const {
  std::vector<bool> is_used;
  for (const LinearPredictor& part : parts) {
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
  for (const LinearPredictor& part : parts) {
    for (const Term& term : part.terms) {
      double& size = sizes[std::ranges::lower_bound(used, term.feature) - used.begin()];
      size = std::max(size, std::abs(term.std_weight));
    }
  }
  return pick(used, best_first(sizes));
}

std::vector<Limits> LinearModel::limits_by_column(Index columns) const {
  std::vector<Limits> by_column(columns);
  for (const Limits& of_feature : limits) by_column[of_feature.feature] = of_feature;
  return by_column;
}

void LinearModel::renumber(const Indices& new_number) {
  for (Limits& of_feature : limits) of_feature.feature = new_number[of_feature.feature];
  for (TypicalGene& gene : typicality.genes) gene.feature = new_number[gene.feature];
  for (LinearPredictor& part : parts) {
    for (Term& term : part.terms) term.feature = new_number[term.feature];
  }
}

void PredictionTable::append(const PredictionTable& from, Index sample) {
  append(from.of(sample));
  if (!from.calls.empty()) calls.push_back(from.calls[sample]);
  if (from.typicality.empty()) return;
  typicality.resize(samples(), NAN);
  typicality.back() = from.typicality_of(sample);
}

PredictionTable PredictionTable::gathered(const Communicator& comm) const {
  return {classes, comm.gather(std::span(values)), comm.gather(std::span(calls)),
          comm.gather(std::span(typicality))};
}

int PredictionTable::best(Index sample) const {
  const auto row = of(sample);
  // Above the solvers' error, which differs in a fit that was resumed.
  constexpr double tie = 1e-6;
  const double bar = std::ranges::max(row) - tie;
  return static_cast<int>(std::ranges::find_if(row, [&](double value) { return value >= bar; }) -
                          row.begin());
}

std::vector<double> tertiles_of(std::vector<double> risks) {
  std::vector<double> cuts;
  if (risks.empty()) return cuts;
  std::ranges::sort(risks);
  const Index last = std::ssize(risks) - 1;
  for (const Index thirds : {last, 2 * last})
    cuts.push_back(std::lerp(risks[thirds / 3], risks[(thirds + 2) / 3], real(thirds % 3) / 3));
  return cuts;
}

void make_calls(PredictionTable& table, const LinearModel& model) {
  const bool has_groups = !model.risk_cuts.empty();
  table.calls.resize(model.calling.is_default() && !has_groups ? 0 : table.samples());
  for (Index i = 0; i < std::ssize(table.calls); ++i) {
    table.calls[i] =
        has_groups ? risk_group_of(model.risk_cuts, table.values[i]) : call_of(model, table, i);
  }
}

PredictionTable predictions_from(const LinearModel& model,
                                 const std::vector<std::vector<double>>& margins) {
  if (model.outcome() != OutcomeKind::classes) {
    PredictionTable values{1, margins.at(0)};
    make_calls(values, model);
    return values;
  }
  PredictionTable table{model.classes, std::vector<double>(margins.at(0).size() * model.classes)};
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

PredictionTable predictions(const LinearModel& model, const Samples& samples,
                            const Covariates& covariates) {
  return predictions_from(model, margins_of(model, samples, covariates));
}

}  // namespace cosift
