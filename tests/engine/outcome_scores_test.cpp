#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "engine/base/random.h"
#include "engine/evaluate/intervals.h"
#include "engine/evaluate/regression.h"
#include "engine/evaluate/survival.h"

namespace cosift {
namespace {

using Values = std::vector<double>;
using Codes = std::vector<int>;

Values normals(Index count, int seed, Index row) {
  Values values(count);
  RandomTable(seed, Stream::simulated_values).normals(row, values);
  return values;
}

struct FollowUp {
  Values risks;
  Values times = {};
  Codes events = {};
  Codes folds = {};
};

// The risks are log hazard ratios, and about a third of the times are censored.
FollowUp draw_cohort(Index count, int seed) {
  FollowUp cohort{normals(count, seed, 0)};
  const RandomTable random(seed, Stream::simulated_times);
  for (Index i = 0; i < count; ++i) {
    const double time = -std::log(random.uniform(i, 0)) * std::exp(-cohort.risks[i]);
    const double follow_up = 4 * random.uniform(i, 1);
    cohort.times.push_back(std::min(time, follow_up));
    cohort.events.push_back(time < follow_up ? 1 : 0);
    cohort.folds.push_back(static_cast<int>(random.below(3, i, 2)));
  }
  return cohort;
}

// The figures for this cohort are from R's survival package, version 3.5.3.
const FollowUp worked{{2, 1, 1.5, 3, 0, 1, -1, 1, 0.5, 0.5, -2, 0, 0.7, -1},
                      {0, 1, 1, 1, 2, 3, 3, 4, 5, 5, 6, 7, 7, 9},
                      {1, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0},
                      {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}};

double variance_of(const Scores& scores, const std::string& metric) {
  const Values& shares = scores.influence.at(metric);
  return std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
}

// A sample's influence is the metric's derivative by its weight.
void expect_metric(const Scores& scores, const std::string& metric,
                   const std::function<double(const Values&)>& with_weights) {
  constexpr double step = 1e-5;
  const Values& influence = scores.influence.at(metric);
  const Values ones(influence.size(), 1);
  EXPECT_NEAR(scores.metrics.at(metric), with_weights(ones), 1e-12) << metric;
  for (std::size_t i = 0; i < ones.size(); ++i) {
    Values more = ones;
    Values less = ones;
    more[i] += step;
    less[i] -= step;
    EXPECT_NEAR(influence[i], (with_weights(more) - with_weights(less)) / (2 * step), 1e-8)
        << metric;
  }
}

double concordance_by_pairs(const FollowUp& cohort, const Values& weights) {
  const auto& [risks, times, events, folds] = cohort;
  double won = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < risks.size(); ++i) {
    for (std::size_t j = 0; j < risks.size(); ++j) {
      const bool outlives = times[j] > times[i] || (times[j] == times[i] && events[j] == 0);
      if (events[i] == 0 || !outlives || (!folds.empty() && folds[i] != folds[j])) continue;
      pairs += weights[i] * weights[j];
      won += weights[i] * weights[j] * (risks[i] == risks[j] ? 0.5 : real(risks[i] > risks[j]));
    }
  }
  return won / pairs;
}

TEST(Concordance, CountsEveryPair) {
  for (int seed = 0; seed < 12; ++seed) {
    FollowUp cohort = draw_cohort(40, seed);
    if (seed % 2 == 0) cohort.folds.clear();
    for (double& time : cohort.times) time = seed % 3 == 0 ? time : std::floor(4 * time);
    for (double& risk : cohort.risks) risk = seed % 4 == 0 ? risk : std::round(2 * risk);
    expect_metric(survival_scores(cohort.risks, cohort.times, cohort.events, cohort.folds),
                  "concordance",
                  [&](const Values& weights) { return concordance_by_pairs(cohort, weights); });
  }
}

TEST(Concordance, MatchesTheSurvivalPackageDespiteRounding) {
  FollowUp cohort = worked;
  for (std::size_t i = 0; i < cohort.times.size(); ++i) {
    cohort.times[i] *= 1 + 1e-14 * real(i);
    cohort.risks[i] += 1e-12 * real(i);
  }
  const Scores whole = survival_scores(cohort.risks, cohort.times, cohort.events);
  EXPECT_NEAR(whole.metrics.at("concordance"), 0.771186440677966, 1e-14);
  EXPECT_NEAR(variance_of(whole, "concordance"), 0.00653521010061514, 1e-14);
  const Scores within = survival_scores(cohort.risks, cohort.times, cohort.events, cohort.folds);
  EXPECT_NEAR(within.metrics.at("concordance"), 0.788461538461538, 1e-14);
  EXPECT_NEAR(variance_of(within, "concordance"), 0.0171037428661461, 1e-14);
}

TEST(Concordance, IsLeftOutWithoutAComparablePair) {
  const Values risks{1, 2};
  EXPECT_TRUE(survival_scores({}, {}, {}).metrics.empty());
  EXPECT_TRUE(survival_scores(risks, Values{1, 2}, Codes{0, 1}).metrics.empty());
  EXPECT_TRUE(survival_scores(risks, Values{0, 0}, Codes{1, 1}).metrics.empty());
  EXPECT_TRUE(survival_scores(risks, Values{1, 2}, Codes{1, 1}, Codes{0, 1}).influence.empty());
  EXPECT_EQ(survival_scores(risks, Values{0, 0}, Codes{0, 1}).metrics.at("concordance"), 1);
}

TEST(KaplanMeier, MatchesTheSurvivalPackage) {
  const std::vector<SurvivalStep> steps = kaplan_meier(worked.times, worked.events);
  EXPECT_EQ(each(steps, &SurvivalStep::time), (Values{0, 1, 2, 3, 4, 5, 6, 7, 9}));
  EXPECT_EQ(each(steps, &SurvivalStep::at_risk), (Indices{14, 13, 10, 9, 7, 6, 4, 3, 1}));
  EXPECT_EQ(each(steps, &SurvivalStep::events), (Indices{1, 2, 0, 2, 0, 1, 1, 1, 0}));
  EXPECT_EQ(each(steps, &SurvivalStep::censored), (Indices{0, 1, 1, 0, 1, 1, 0, 1, 1}));
  EXPECT_NEAR(steps.at(3).survival, 0.611111111111111, 1e-14);
  EXPECT_NEAR(steps.at(8).survival, 0.25462962962963, 1e-14);
  EXPECT_TRUE(kaplan_meier({}, {}).empty());
}

TEST(LogRank, MatchesTheSurvivalPackage) {
  Codes groups{0, 1, 2, 0, 1, 0, 2, 1, 0, 1, 2, 2, 1, 2};
  Codes events = worked.events;
  const auto p = [&](const Codes& group_of) {
    return log_rank_p(worked.times, events, group_of).value_or(-1);
  };
  EXPECT_NEAR(p(groups), 0.0251360107486407, 1e-13);
  EXPECT_NEAR(p(worked.folds), 0.320549030462384, 1e-13);
  // A group that is gone before the first event adds no degree of freedom.
  events[0] = 0;
  groups[0] = 7;
  EXPECT_NEAR(p(groups), 0.0798823506217711, 1e-13);
  EXPECT_EQ(p(Codes(14, 1)), -1);
  events.assign(14, 0);
  EXPECT_EQ(p(groups), -1);
}

TEST(RiskGroups, AreCutWithinFoldsAndKeepTies) {
  const Values risks{3, 1, 2, 30, 10, 20};
  EXPECT_EQ(risk_groups(risks, 3), (Codes{1, 0, 0, 2, 1, 2}));
  EXPECT_EQ(risk_groups(risks, 3, Codes{4, 4, 4, 1, 1, 1}), (Codes{2, 0, 1, 2, 0, 1}));
  EXPECT_EQ(risk_groups(Values{1, 2, 3}, 2), (Codes{0, 0, 1}));
  EXPECT_EQ(risk_groups(Values{1, 2, 2, 2 + 1e-12, 2, 3}, 3), (Codes{0, 1, 1, 1, 1, 2}));
  EXPECT_EQ(risk_groups(Values(4, 0), 3), Codes(4, 1));
  EXPECT_EQ(risk_groups(risks, 3, Codes{0, 1, 2, 3, 4, 4}), risk_groups(risks, 3));
  EXPECT_TRUE(risk_groups({}, 3).empty());
}

// The prediction is `slope` times a standard normal signal, and the response adds as much noise.
Scores regression_case(Index count, int seed, double slope, double unit = 1) {
  Values predicted = normals(count, seed, 0);
  Values responses = normals(count, seed, 1);
  for (Index i = 0; i < count; ++i) {
    responses[i] = unit * (100 + responses[i] + predicted[i]);
    predicted[i] = unit * (100 + slope * predicted[i]);
  }
  return regression_scores(predicted, responses);
}

TEST(Regression, MatchesItsDefinitions) {
  const Values f = normals(25, 1, 0);
  const Values y = normals(25, 1, 1);
  const auto mean = [](const Values& weights, const std::function<double(Index)>& value) {
    double total = 0;
    for (Index i = 0; i < 25; ++i) total += weights[i] * value(i);
    return total / std::reduce(weights.begin(), weights.end());
  };
  const auto covariance = [&](const Values& w, const Values& a, const Values& b) {
    return mean(w, [&](Index i) { return a[i] * b[i]; }) -
           mean(w, [&](Index i) { return a[i]; }) * mean(w, [&](Index i) { return b[i]; });
  };
  const auto mse = [&](const Values& w) {
    return mean(w, [&](Index i) { return std::pow(f[i] - y[i], 2); });
  };
  const Scores scores = regression_scores(f, y);
  expect_metric(scores, "rmse", [&](const Values& w) { return std::sqrt(mse(w)); });
  expect_metric(scores, "r2", [&](const Values& w) { return 1 - mse(w) / covariance(w, y, y); });
  expect_metric(scores, "correlation", [&](const Values& w) {
    return covariance(w, f, y) / std::sqrt(covariance(w, f, f) * covariance(w, y, y));
  });
}

TEST(Regression, TakesAnyUnitsAndLeavesOutWhatIsUndefined) {
  const Intervals plain = intervals_of(regression_case(30, 1, 1), {}, 0);
  for (const double unit : {1e-40, 1e90}) {
    const Intervals scaled = intervals_of(regression_case(30, 1, 1, unit), {}, 0);
    EXPECT_NEAR(scaled.at("r2").low, plain.at("r2").low, 1e-10);
    EXPECT_NEAR(scaled.at("correlation").high, plain.at("correlation").high, 1e-10);
    EXPECT_NEAR(scaled.at("rmse").high / unit, plain.at("rmse").high, 1e-10);
  }
  const Values rising{1, 2, 4};
  const Values level(3, 0.1);
  EXPECT_FALSE(regression_scores(level, rising).metrics.contains("correlation"));
  EXPECT_LT(regression_scores(level, rising).metrics.at("r2"), 0);
  EXPECT_EQ(regression_scores(rising, level).metrics.size(), 1);
  EXPECT_TRUE(regression_scores({}, {}).metrics.empty());
  for (const auto& [name, interval] : intervals_of(regression_scores(rising, rising), {}, 0)) {
    EXPECT_NEAR(interval.low, name == "rmse" ? 0 : 1, 1e-12) << name;
    EXPECT_NEAR(interval.high, interval.low, 1e-12) << name;
  }
}

double coverage(double truth, const std::function<Interval(int seed)>& interval_of) {
  constexpr int trials = 600;
  int covered = 0;
  for (int seed = 0; seed < trials; ++seed) {
    const Interval interval = interval_of(seed);
    covered += interval.low <= truth && truth <= interval.high ? 1 : 0;
  }
  return real(covered) / trials;
}

TEST(Intervals, OfRegressionCoverTheTruth) {
  for (const double slope : {1.0, -1.0}) {
    const double mse = 1 + std::pow(1 - slope, 2);
    const Metrics truths{
        {"rmse", std::sqrt(mse)}, {"r2", 1 - mse / 2}, {"correlation", slope / std::sqrt(2)}};
    for (const auto& truth : truths) {
      const auto interval_of = [&](int seed) {
        return intervals_of(regression_case(100, seed, slope), {}, 0).at(truth.first);
      };
      EXPECT_NEAR(coverage(truth.second, interval_of), 0.95, 0.03) << truth.first;
    }
  }
  const auto difference_of = [](int seed) {
    return paired_differences(regression_case(100, seed, 1), regression_case(100, seed, 0.2), {})
        .at("r2");
  };
  EXPECT_NEAR(coverage(0.64 / 2, difference_of), 0.95, 0.03);
}

TEST(Intervals, OfConcordanceCoverTheTruth) {
  const FollowUp large = draw_cohort(200'000, 1000);
  const Scores truth = survival_scores(large.risks, large.times, large.events);
  const auto interval_of = [](int seed) {
    const auto [risks, times, events, folds] = draw_cohort(100, seed);
    return intervals_of(survival_scores(risks, times, events, folds), {}, 65).at("concordance");
  };
  EXPECT_NEAR(coverage(truth.metrics.at("concordance"), interval_of), 0.95, 0.03);
}

TEST(Intervals, StayWithinEachMetricsRange) {
  for (int seed = 0; seed < 200; ++seed) {
    const Intervals intervals = intervals_of(regression_case(3 + seed % 4, seed, 1), {}, 0);
    for (const auto& [name, interval] : intervals)
      EXPECT_TRUE(interval.low <= interval.estimate && interval.estimate <= interval.high) << name;
    EXPECT_LE(intervals.at("r2").high, 1);
    EXPECT_GE(intervals.at("rmse").low, 0);
    EXPECT_TRUE(intervals.at("correlation").low >= -1 && intervals.at("correlation").high <= 1);
  }
}

TEST(Intervals, PassOverAMetricThatOneSideLacks) {
  const std::vector<Scores> both{regression_case(20, 1, 1), regression_case(20, 1, 0)};
  for (const int first : {0, 1}) {
    const Intervals differences = paired_differences(both[first], both[1 - first], {});
    EXPECT_TRUE(differences.contains("r2") && !differences.contains("correlation"));
  }
  const Scores mean = mean_scores(both);
  EXPECT_EQ(mean.metrics.at("correlation"), both[0].metrics.at("correlation"));
  EXPECT_EQ(mean.influence.at("correlation"), both[0].influence.at("correlation"));
  EXPECT_EQ(mean.metrics.at("r2"), (both[0].metrics.at("r2") + both[1].metrics.at("r2")) / 2);
}

}  // namespace
}  // namespace cosift
