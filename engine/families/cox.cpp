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
    for_each_at_risk([&](Index i, Index t) { peaks_[t] = std::min(peaks_[t], -margins(i, 0)); });
    cox.comm.min(entries(peaks_));
    peaks_ = -peaks_;
    for (Index t = peaks_.size() - 2; t >= 0; --t) {
      peaks_[t] = std::max(peaks_[t], peaks_[t + 1]);
      if (peaks_[t] > peaks_[t + 1]) falls_[t] = std::exp(peaks_[t + 1] - peaks_[t]);
    }
    for_each_at_risk([&](Index i, Index t) {
      sizes_[i] = cox.weights[i] * std::exp(margins(i, 0) - peaks_[t]);
    });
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
  Array falls_;   // The next set's unit, in this one's.
  Array sizes_;   // Each sample's w·exp(margin), in the unit of its last set.
  Array totals_;  // Their sum over each set, in its unit.
};

}  // namespace

Cox Cox::of(const Communicator& comm, Vector times, Vector events, Vector weights) {
  if (weights.size() == 0) weights.setOnes(times.size());
  Cox cox{comm, std::move(times), std::move(events), std::move(weights)};
  const Indices died =
      where(cox.samples(), [&](Index i) { return cox.events[i] > 0 && cox.weights[i] > 0; });
  const std::vector<double> mine = distinct(to_list(Vector(cox.times(died))));
  cox.event_times = distinct(comm.all_gather(std::span(mine)));
  // Times found by subtraction differ in their last digits, and are still tied.
  constexpr double rounding = 1 + 1.5e-8;
  cox.event_times.erase(
      std::unique(cox.event_times.begin(), cox.event_times.end(),
                  [](double first, double time) { return time <= first * rounding; }),
      cox.event_times.end());
  for (Index i = 0; i < cox.samples(); ++i) {
    const Index sets = std::ranges::upper_bound(cox.event_times, cox.times[i] * rounding) -
                       cox.event_times.begin();
    cox.last_set.push_back(cox.weights[i] > 0 ? sets - 1 : -1);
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
    if (events[i] > 0) value += weights[i] * sets.log_total_over(t, loss.margins(i, 0));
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

std::vector<double> Cox::baseline(const Matrix& margins) const {
  const RiskSets sets(*this, margins);
  std::vector<double> cumulative;
  double total = 0;
  for (Index t = 0; t < deaths.size(); ++t) {
    total += deaths[t] * std::exp(-sets.log_total_over(t, 0));
    cumulative.push_back(std::min(total, std::numeric_limits<double>::max()));
  }
  return cumulative;
}

}  // namespace cosift
