#include "engine/evaluate/horizons.h"

#include <algorithm>
#include <cmath>

#include "engine/base/algebra.h"
#include "engine/base/text.h"
#include "engine/evaluate/survival.h"
#include "engine/evaluate/ties.h"

namespace cosift {
namespace {

// The inverse of each sample's chance of being followed until its state at a horizon is known.
class CensoringWeights {
 public:
  CensoringWeights(const Outcome& truth, double horizon)
      : events_(truth.events),
        steps_(kaplan_meier(truth.times, truth.events)),
        passed_(steps_up_to(horizon)),
        cases_(Array::Zero(truth.size())),
        controls_(cases_) {
    std::vector<double> followed{1};
    for (Index k = 0; k < passed_; ++k) followed.push_back(followed[k] * (1 - censored_share(k)));
    for (Index i = 0; i < truth.size(); ++i) {
      const Index step = step_of_.emplace_back(steps_up_to(truth.times[i]) - 1);
      if (step >= passed_) controls_[i] = 1 / followed[passed_];
      if (step < passed_ && events_[i] == 1) cases_[i] = 1 / followed[step];
    }
  }

  // Of those with an event by then, and of those that outlive it. The others have zero.
  const Array& of_cases() const { return cases_; }
  const Array& of_controls() const { return controls_; }

  // Each sample's influence on a figure by way of the weights, given the figure's slope by the
  // logarithm of each.
  Array influence(const Array& slopes) const {
    Array later = Array::Zero(passed_ + 1);  // Over the samples that outlast each step.
    for (Index i = 0; i < slopes.size(); ++i) {
      if (const Index outlasted = std::min(step_of_[i], passed_); outlasted > 0)
        later[outlasted - 1] += slopes[i];
    }
    for (Index k = passed_ - 1; k >= 0; --k) later[k] += later[k + 1];
    std::vector<double> expected{0};
    for (Index k = 0; k < passed_; ++k)
      expected.push_back(expected[k] + later[k] / exposed(k) * censored_share(k));
    Array shares(slopes.size());
    for (Index i = 0; i < slopes.size(); ++i) {
      const Index step = std::min(step_of_[i], passed_);
      const bool is_censored = step < passed_ && events_[i] == 0;
      shares[i] = is_censored ? later[step] / exposed(step) - expected[step + 1] : -expected[step];
    }
    return shares;
  }

 private:
  Index steps_up_to(double time) const {
    return std::ranges::upper_bound(steps_, time, {}, &SurvivalStep::time) - steps_.begin();
  }
  // At a tied time the events come first.
  double exposed(Index k) const {
    return std::max(real(steps_[k].at_risk - steps_[k].events), 1.0);
  }
  double censored_share(Index k) const { return real(steps_[k].censored) / exposed(k); }

  std::vector<int> events_;
  std::vector<SurvivalStep> steps_;
  Index passed_;
  Indices step_of_;
  Array cases_;
  Array controls_;
};

// For each sample, the sum of the weights of higher values. Ties count a half.
Array weight_above(const Array& values, const Array& weights) {
  constexpr double rounding = 1e-12;
  const Ties ties(to_list(values), sequence(values.size()), rounding);
  Array sums(values.size());
  double above = 0;
  for (Index run = ties.runs() - 1; run >= 0; --run) {
    double tied = 0;
    for (const Index i : ties[run]) tied += weights[i];
    for (const Index i : ties[run]) sums[i] = above + tied / 2;
    above += tied;
  }
  return sums;
}

}  // namespace

std::string horizon_suffix(double horizon) {
  return "_" + number_text(horizon);
}

std::vector<double> scored_horizons(const std::vector<double>& asked, const Outcome& outcome) {
  const std::vector<double> times = sorted(outcome.subset(outcome.known()).times);
  if (!asked.empty() || times.empty() || times[times.size() / 2] <= 0) return asked;
  const double median = times[times.size() / 2];
  const int exponent = static_cast<int>(std::floor(std::log10(median)));
  for (const int digit : {5, 3, 2, 1}) {
    // By way of its text, so that 0.3 is not 0.30000000000000004.
    const double time = parse_number(fmt::format("{}e{}", digit, exponent)).value_or(0);
    if (time <= median && time < times.back()) return {time};
  }
  return {};
}

Scores horizon_scores(std::span<const double> survival, const Outcome& truth, double horizon) {
  const CensoringWeights weights(truth, horizon);
  const Array& cases = weights.of_cases();
  const Array& controls = weights.of_controls();
  Scores scores;
  if (controls.sum() == 0) return scores;
  const auto add = [&](const std::string& name, double value, const Array& influence) {
    scores.metrics[name + horizon_suffix(horizon)] = value;
    scores.influence[name + horizon_suffix(horizon)] = to_list(influence);
  };
  const double n = real(truth.size());
  const auto add_weighted_mean = [&](const std::string& name, const Array& terms) {
    add(name, terms.mean(), (terms - terms.mean()) / n + weights.influence(terms / n));
  };
  const Array predicted = to_vector(survival);
  add("expected", predicted.mean(), (predicted - predicted.mean()) / n);
  add_weighted_mean("observed", controls);
  add_weighted_mean("brier", cases * predicted.square() + controls * (1 - predicted).square());
  // For each sample, the weight of the pairs that it is in, and of those that are in the right
  // order.
  Array pairs = Array::Zero(truth.size());
  Array right = pairs;
  for (const Indices& own : truth.strata.empty() ? std::vector<Indices>{sequence(truth.size())}
                                                 : members_of(truth.strata)) {
    pairs(own) = cases(own) * controls(own).sum() + controls(own) * cases(own).sum();
    right(own) = cases(own) * weight_above(predicted(own), controls(own)) +
                 controls(own) * weight_above(-predicted(own), cases(own));
  }
  if (pairs.sum() == 0) return scores;
  const double auc = std::clamp(right.sum() / pairs.sum(), 0.0, 1.0);
  const Array slopes = 2 * (right - auc * pairs) / pairs.sum();
  add("auc", auc, slopes + weights.influence(slopes));
  return scores;
}

double observed_survival(const Outcome& truth, double horizon) {
  double survival = 1;
  for (const SurvivalStep& step : kaplan_meier(truth.times, truth.events)) {
    if (step.time <= horizon) survival = step.survival;
  }
  return survival;
}

}  // namespace cosift
