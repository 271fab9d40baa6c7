#include "engine/families/cox.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace cosift {
namespace {

// Sums over the risk sets at some margins. Each set counts exp(margin) in units of its own largest,
// so no margin can overflow a sum or leave one empty.
class RiskSets {
 public:
  // Collective.
  RiskSets(const Cox& cox, const Matrix& margins)
      : cox_(&cox),
        peaks_(Array::Constant(cox.deaths.size(), INFINITY)),
        falls_(Array::Ones(cox.deaths.size())),
        sizes_(Array::Zero(cox.samples())) {
    const Vector risks = margins.col(0) + cox.offsets;
    for_each_at_risk([&](Index i, Index t) { peaks_[t] = std::min(peaks_[t], -risks[i]); });
    cox.comm.min(entries(peaks_));
    peaks_ = -peaks_;
    for (Index t = peaks_.size() - 2; t >= 0; --t) {
      if (!cox.holds_next(t)) {
        falls_[t] = 0;
        continue;
      }
      peaks_[t] = std::max(peaks_[t], peaks_[t + 1]);
      if (peaks_[t] > peaks_[t + 1]) falls_[t] = std::exp(peaks_[t + 1] - peaks_[t]);
    }
    for_each_at_risk(
        [&](Index i, Index t) { sizes_[i] = cox.weights[i] * std::exp(risks[i] - peaks_[t]); });
    totals_ = sum_by_set(sizes_);
  }

  template <class Visit>
  void for_each_at_risk(Visit visit) const {
    for (Index i = 0; i < cox_->samples(); ++i) {
      if (cox_->last_set[i] >= 0) visit(i, cox_->last_set[i]);
    }
  }

  // ln Σ w·exp(margin) over a set, less a margin.
  double log_total_over(Index set, double margin) const {
    return peaks_[set] - margin + std::log(totals_[set]);
  }

  // Collective. Each set's mean of some values, with a sample counted by its share π of the set.
  Array means(const Array& values) const { return sum_by_set(sizes_ * values) / totals_; }

  // For each sample, Σ value·π over its sets; or with π², for a `power` of 2.
  Array sum_by_sample(const Array& values, int power = 1) const {
    const auto raised = [&](double x) { return power == 1 ? x : x * x; };
    Array running = values / totals_.unaryExpr(raised);
    for (Index t = 1; t < running.size(); ++t) running[t] += running[t - 1] * raised(falls_[t - 1]);
    Array sums = Array::Zero(sizes_.size());
    for_each_at_risk([&](Index i, Index t) { sums[i] = raised(sizes_[i]) * running[t]; });
    return sums;
  }

 private:
  Array sum_by_set(const Array& values) const {
    Array sums = Array::Zero(peaks_.size());
    for_each_at_risk([&](Index i, Index t) { sums[t] += values[i]; });
    cox_->comm.sum(entries(sums));
    for (Index t = sums.size() - 2; t >= 0; --t) sums[t] += sums[t + 1] * falls_[t];
    return sums;
  }

  const Cox* cox_;
  Array peaks_;   // Each set's largest margin.
  Array falls_;   // The next set's unit, in this one's; zero at the end of a stratum.
  Array sizes_;   // Each sample's w·exp(margin), in the unit of its last set.
  Array totals_;  // Their sum over each set, in its unit.
};

struct StratumTime {
  Index stratum;
  double time;

  bool operator==(const StratumTime&) const = default;
  auto operator<=>(const StratumTime&) const = default;
};

}  // namespace

Cox Cox::of(const Communicator& comm, Vector times, Vector events, Vector weights,
            std::vector<int> strata, Vector offsets) {
  if (weights.size() == 0) weights.setOnes(times.size());
  if (offsets.size() == 0) offsets.setZero(times.size());
  strata.resize(times.size());
  Cox cox{comm,
          std::move(times),
          std::move(events),
          std::move(weights),
          std::move(strata),
          std::move(offsets)};
  const Indices died =
      where(cox.samples(), [&](Index i) { return cox.events[i] > 0 && cox.weights[i] > 0; });
  std::vector<StratumTime> sets;
  for (const Index i : died) sets.push_back({cox.strata[i], cox.times[i]});
  sets = distinct(std::move(sets));
  sets = distinct(comm.all_gather(std::span(sets)));
  // Times found by subtraction differ in their last digits, and are still tied.
  constexpr double rounding = 1 + 1.5e-8;
  sets.erase(std::unique(sets.begin(), sets.end(),
                         [](StratumTime first, StratumTime next) {
                           return next <= StratumTime{first.stratum, first.time * rounding};
                         }),
             sets.end());
  cox.event_times = each(sets, &StratumTime::time);
  cox.set_strata = converted<int>(each(sets, &StratumTime::stratum));
  for (Index i = 0; i < cox.samples(); ++i) {
    const Index last =
        std::ranges::upper_bound(sets, StratumTime{cox.strata[i], cox.times[i] * rounding}) -
        sets.begin() - 1;
    const bool is_at_risk = cox.weights[i] > 0 && last >= 0 && sets[last].stratum == cox.strata[i];
    cox.last_set.push_back(is_at_risk ? last : -1);
  }
  cox.deaths.setZero(std::ssize(cox.event_times));
  for (const Index i : died) cox.deaths[cox.last_set[i]] += cox.weights[i];
  comm.sum(entries(cox.deaths));
  return cox;
}

void Cox::evaluate(Loss& loss) const {
  const RiskSets sets(*this, loss.margins);
  double value = 0;
  sets.for_each_at_risk([&](Index i, Index t) {
    if (events[i] > 0)
      value += weights[i] * sets.log_total_over(t, loss.margins(i, 0) + offsets[i]);
  });
  loss.value = comm.sum(value);
  loss.residuals = sets.sum_by_sample(deaths) - weights.array() * events.array();
}

// The Hessian is Σ deaths·(diag(π) − ππ') over the sets.
Matrix Cox::curvatures(const Loss& loss) const {
  const RiskSets sets(*this, loss.margins);
  return (sets.sum_by_sample(deaths) - sets.sum_by_sample(deaths, 2)).max(0);
}

MarginHessian Cox::hessian(const Loss& loss) const {
  const RiskSets sets(*this, loss.margins);
  return [this, sets, expected = sets.sum_by_sample(deaths)](const Matrix& change) {
    Matrix product = change;
    for (auto column : product.colwise())
      column = expected * column.array() - sets.sum_by_sample(deaths.array() * sets.means(column));
    return product;
  };
}

Vector Cox::totals_by_set(const Vector& values) const {
  Vector totals = Vector::Zero(deaths.size());
  for (Index i = 0; i < samples(); ++i) {
    if (last_set[i] >= 0) totals[last_set[i]] += values[i];
  }
  comm.sum(entries(totals));
  for (Index set = totals.size() - 2; set >= 0; --set) {
    if (holds_next(set)) totals[set] += totals[set + 1];
  }
  return totals;
}

std::vector<double> Cox::baseline(const Matrix& margins) const {
  const RiskSets sets(*this, margins);
  std::vector<double> cumulative;
  double total = 0;
  for (Index t = 0; t < deaths.size(); ++t) {
    total += deaths[t] * std::exp(-sets.log_total_over(t, 0));
    cumulative.push_back(std::min(total, std::numeric_limits<double>::max()));
    if (!holds_next(t)) total = 0;
  }
  return cumulative;
}

}  // namespace cosift
