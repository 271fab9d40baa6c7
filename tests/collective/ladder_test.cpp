#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/base/folds.h"
#include "engine/matrix/partition.h"
#include "engine/methods/catalogue.h"
#include "engine/models/ladder/curve.h"
#include "engine/models/pipeline.h"
#include "tests/support/plain_ladder.h"

namespace cosift::test {
namespace {

// As `predictions` gives them.
Vector plain_predictions(const WholeCohort& cohort, Matrix margins) {
  if (cohort.classes > 0) margins.colwise() -= Vector(margins.array().exp().rowwise().sum().log());
  return margins.transpose().reshaped();
}

Vector predictions_of(const Fit& fit, const TrainingSet& set) {
  return gather_samples(set.samples.comm,
                        to_vector(predictions(fit.model, set.samples, set.covariates).values));
}

// A model's risks are relative to a sample at the genes' means, and the reference's to their mean.
testing::AssertionResult predicts(const Vector& predicted, const WholeCohort& cohort,
                                  const Matrix& margins) {
  Vector expected = plain_predictions(cohort, margins);
  if (cohort.outcome == OutcomeKind::survival)
    expected.array() += predicted.mean() - expected.mean();
  return is_near(predicted, expected, 1e-5);
}

Setting exact(Index rung = 0) {
  Setting setting = default_setting("ladder");
  setting.params.set("rung", std::to_string(rung)).set("tolerance", "0");
  return setting;
}

// Without their one sample of weight zero.
std::vector<WholeCohort> weighted_cohorts(Index rows, Index columns) {
  std::vector<WholeCohort> cohorts = cohorts_of_each_kind(rows, columns);
  for (WholeCohort& cohort : cohorts)
    cohort = cohort.rows(where(rows, [&](Index i) { return cohort.weights[i] > 0; }));
  return cohorts;
}

void expect_rung(const Rung& rung, const PlainScore& plain, const WholeCohort& cohort) {
  EXPECT_NEAR(rung.slope, plain.slope, 1e-5 * std::max(plain.slope, 1.0));
  EXPECT_NEAR(rung.loss, plain.loss, 1e-5);
  EXPECT_TRUE(
      is_near(to_vector(rung.held_out.values), plain_predictions(cohort, plain.margins), 1e-5));
}

TEST(Ladder, MatchesAPlainReferenceOnWideDataWithWeightsAndCovariates) {
  for (const WholeCohort& cohort : with_outliers(weighted_cohorts(33, 40))) {
    const TrainingSet set = cohort.on(Communicator::world());
    const LadderFit fit = fit_ladder(set, exact().params);
    const Vector predicted = predictions_of(fit, set);
    if (!set.samples.comm.is_root()) continue;
    const Ladder& ladder = fit.ladder;
    EXPECT_TRUE(fit.converged);
    ASSERT_EQ(each(ladder.rungs, &Rung::size), (Indices{40, 20, 10, 5, 2, 1}));
    EXPECT_EQ(ladder.held_out.sampling_strata(), cohort.labels);
    EXPECT_EQ(ladder.held_out.measurements(), to_list(cohort.values));
    ASSERT_EQ(ladder.fold_of, stratified_folds(cohort.labels, 5, 1, 0));

    const PlainLadder plain(cohort, ladder.fold_of, {20, 10, 5, 2, 1});
    const Array losses = to_vector(each(plain.scores, &PlainScore::loss));
    Index best = 0;
    losses.head(4).minCoeff(&best);
    expect_rung(ladder.rungs[0], plain.scores[best], cohort);
    EXPECT_EQ(ladder.rungs[0].level, std::pow(8, best - 3));
    EXPECT_NEAR(ladder.rungs[0].weight, plain.weights.head(4).sum(), 1e-5);
    for (Index k = 1; k < std::ssize(ladder.rungs); ++k) {
      expect_rung(ladder.rungs[k], plain.scores[k + 3], cohort);
      EXPECT_NEAR(ladder.rungs[k].weight, plain.weights[k + 3], 1e-5);
    }
    EXPECT_NEAR(ladder.gain, plain.null_loss - losses.minCoeff(), 1e-5);
    const Index suggested =
        where(losses.size(), [&](Index k) { return losses[k] <= losses.minCoeff() + 2; }).back();
    const PlainDescent& whole = plain.descents.back();
    EXPECT_EQ(ladder.suggested_size, std::ssize(whole.orders[suggested]));

    Indices order;
    Indices rung_of;
    for (Index k = 0; k < losses.size(); ++k) {
      if (order.empty() && plain.weights[k] * plain.scores[k].slope < 1e-9) continue;
      if (order.empty()) order = rung_of = whole.orders[k];
      std::ranges::copy(whole.orders[k], order.begin());
      std::fill_n(rung_of.begin(), whole.orders[k].size(), whole.orders[k].size());
    }
    EXPECT_TRUE(predicts(predicted, cohort, whole.null + plain.sum(whole)));
    EXPECT_EQ(fit.order, order);
    EXPECT_EQ(fit.model.features(), sorted(order));
    EXPECT_EQ(ladder.rung_of, rung_of);
  }
}

TEST(Ladder, ChoosesThePanelOfAPlainReferenceOnTallSparseData) {
  for (const WholeCohort& cohort : with_outliers(weighted_cohorts(61, 13))) {
    const TrainingSet set = cohort.on(Communicator::world(), true);
    const LadderFit fit = fit_ladder(set, exact().params, {.top = 4});
    const Vector predicted = predictions_of(fit, set);
    if (!set.samples.comm.is_root()) continue;
    const Ladder& ladder = fit.ladder;
    ASSERT_EQ(each(ladder.rungs, &Rung::size), (Indices{13, 5, 4, 2, 1}));
    const PlainLadder plain(cohort, ladder.fold_of, {5, 2, 1});
    const Indices sizes{4, 2, 1};
    std::vector<PlainScore> scores;
    for (Index k = 0; k < 3; ++k) {
      expect_rung(ladder.rungs[2 + k], scores.emplace_back(plain.panel_score(sizes[k])), cohort);
    }
    const double bar = std::ranges::min(each(scores, &PlainScore::loss)) + 2;
    const Index chosen = where(3, [&](Index k) { return scores[k].loss <= bar; })[0];
    const PlainDescent& whole = plain.descents.back();
    EXPECT_EQ(to_vector(each(ladder.rungs, &Rung::weight)), Vector::Unit(5, 2 + chosen));
    EXPECT_EQ(fit.order, plain.panel(whole, sizes[chosen]));
    const Matrix margins = whole.null + scores[chosen].slope * whole.solve_evenly(fit.order);
    EXPECT_TRUE(predicts(predicted, cohort, margins));
  }
}

TEST(Ladder, FillsAVeryLargePanelFromTheDescent) {
  const WholeCohort cohort = WholeCohort::of(OutcomeKind::continuous, 0, 20, 1100);
  const Fit fit =
      fit_model(cohort.on(Communicator::world()), default_setting("ladder"), {.top = 1050});
  EXPECT_EQ(fit.column("ladder", "size").at(1), 1050);
  EXPECT_EQ(sorted(fit.order), fit.model.features());
}

TEST(Ladder, GivesOneRungAloneAlsoWhenSamplesRepeat) {
  for (const WholeCohort& distinct : weighted_cohorts(21, 50)) {
    const WholeCohort cohort = distinct.rows(concatenated(sequence(20), {0, 0, 7}));
    const TrainingSet set = cohort.on(Communicator::world());
    for (const Indices& lower : {Indices{}, {30}, {20, 10, 7}}) {
      const Fit fit = fit_model(set, exact(lower.empty() ? 99 : lower.back()));
      const PlainDescent plain(cohort, sequence(23), lower);
      EXPECT_TRUE(!fit.tables.contains("ladder") && fit.not_found.empty());
      EXPECT_EQ(fit.order, plain.orders.back());
      EXPECT_TRUE(predicts(predictions_of(fit, set), cohort, plain.null + plain.margins.back()));
    }
    EXPECT_EQ(fit_model(set, exact(20), {.top = 3}).order.size(), 3);
  }
}

TEST(Ladder, HoldsANewSampleToTheLimitsOfTraining) {
  WholeCohort cohort = weighted_cohorts(901, 6).back();
  const Fit fit = fit_model(cohort.on(Communicator::world()), exact(6));
  const double mean = cohort.x.col(0).mean();
  const double limit = 5 * std::sqrt((cohort.x.col(0).array() - mean).square().mean());
  EXPECT_NEAR(fit.model.limits.at(0).low, mean - limit, 1e-6);
  EXPECT_NEAR(fit.model.limits.at(0).high, mean + limit, 1e-6);
  cohort = cohort.rows({0, 0, 0, 0});
  cohort.x.col(0) << mean + limit / 2, mean + limit, 1e9, -1e9;
  for (const bool sparse : {false, true}) {
    const Vector predicted = predictions_of(fit, cohort.on(Communicator::world(), sparse));
    EXPECT_NEAR(predicted[2], predicted[1], 1e-5);
    EXPECT_NEAR(predicted[1] - predicted[3], 4 * (predicted[1] - predicted[0]), 1e-5);
    EXPECT_GT(std::abs(predicted[1] - predicted[0]), 0.1);
  }
}

TEST(Ladder, StopsEarlyNearTheExactSolution) {
  for (const WholeCohort& cohort : cohorts_of_each_kind(700, 800)) {
    const TrainingSet set = cohort.on(Communicator::world());
    Setting early = default_setting("ladder");
    early.params.set("rung", "800");
    const Fit fit = fit_model(set, early);
    const Vector solved = dense_weights(fit_model(set, exact(800)), 800);
    EXPECT_TRUE(fit.converged);
    EXPECT_LT((dense_weights(fit, 800) - solved).norm(), 0.1 * solved.norm());
  }
}

TEST(Ladder, RunsFewerFoldsOfMoreSamplesAndKeepsGroupsWhole) {
  const auto comm = Communicator::world();
  for (const auto& [rows, folds] :
       {std::pair<Index, Index>{1200, 5}, {2000, 3}, {4950, 2}, {5000, 1}}) {
    TrainingSet set = WholeCohort::of(OutcomeKind::continuous, 0, rows, 6).on(comm);
    // Each group of ten has one response, which tells it apart.
    set.outcome.weights.clear();
    for (const Index i : sequence(comm.share_of(rows)))
      set.outcome.groups.push_back(static_cast<int>(i / 10));
    set.outcome.responses = converted<double>(set.outcome.groups);
    const Ladder ladder = fit_ladder(set, default_setting("ladder").params).ladder;
    if (!comm.is_root()) continue;
    ASSERT_EQ(std::ssize(ladder.fold_of), rows / 5 * folds);
    for (std::size_t i = 0; i < ladder.fold_of.size(); ++i) {
      EXPECT_EQ(ladder.fold_of[i], ladder.fold_of[i - i % 10]);
      EXPECT_EQ(ladder.held_out.responses[i], ladder.held_out.responses[i - i % 10]);
    }
  }
}

TEST(Ladder, RunsMoreFoldsUntilEnoughGroupsAndEveryClassAreHeldOut) {
  const auto comm = Communicator::world();
  for (const auto& [groups, classes, folds] : {std::array{5, 2, 5}, {25, 2, 2}, {100, 2, 1}}) {
    TrainingSet set = WholeCohort::of(OutcomeKind::classes, classes, 5000, 6).on(comm);
    set.outcome.weights.clear();
    set.outcome.labels.clear();
    for (const Index i : sequence(comm.share_of(5000)))
      set.outcome.labels.push_back(set.outcome.groups.emplace_back(static_cast<int>(i % groups)) %
                                   classes);
    const Ladder ladder = fit_ladder(set, default_setting("ladder").params).ladder;
    if (comm.is_root()) {
      EXPECT_EQ(std::ssize(distinct(ladder.fold_of)), folds) << groups;
    }
  }
}

TEST(Ladder, IgnoresASampleWithoutWeight) {
  const auto comm = Communicator::world();
  std::vector<WholeCohort> cohorts = cohorts_of_each_kind(30, 12);
  const std::vector<WholeCohort> without = weighted_cohorts(30, 12);
  for (std::size_t k = 0; k < cohorts.size(); ++k) {
    cohorts[k].x.row(std::ranges::find(cohorts[k].weights, 0) - cohorts[k].weights.begin()) *= 100;
    EXPECT_TRUE(is_near(dense_weights(fit_model(cohorts[k].on(comm), exact(5)), 12),
                        dense_weights(fit_model(without[k].on(comm), exact(5)), 12), 1e-6));
  }
}

// Strong common factors make L-BFGS turn a difference in the last bit into one of a percent.
TEST(Ladder, IsTheSameOnOneRankAndOnAllInAnyStorageThoughItStopsEarly) {
  for (WholeCohort cohort : cohorts_of_each_kind(1030, 600)) {
    for (Index j = 20; j < 600; ++j) cohort.x.col(j) += real(1 + j % 20) / 4 * cohort.x.col(j % 20);
    cohort.x = cohort.x.cast<float>().cast<double>();
    for (const std::optional<Index> top : {std::optional<Index>(), {20}}) {
      const Setting setting = default_setting("ladder");
      const Fit alone = fit_model(cohort.on(Communicator::self()), setting, {.top = top});
      const Fit together = fit_model(cohort.on(Communicator::world(), true), setting, {.top = top});
      EXPECT_EQ(together.order, alone.order);
      EXPECT_TRUE(is_near(dense_weights(together, 600), dense_weights(alone, 600), 1e-8));
    }
  }
}

TEST(Ladder, DoesNotDependOnTheUnitsOfAResponse) {
  const auto comm = Communicator::world();
  const WholeCohort cohort = WholeCohort::of(OutcomeKind::continuous, 0, 30, 50);
  const Vector expected = dense_weights(fit_model(cohort.on(comm), default_setting("ladder")), 50);
  for (const auto& [shift, factor] : {std::pair{1e6, 1.0}, {0, 1e-6}, {0, -1e12}}) {
    WholeCohort other = cohort;
    other.values = shift + factor * cohort.values.array();
    Vector weights = dense_weights(fit_model(other.on(comm), default_setting("ladder")), 50);
    weights[50] -= shift;
    EXPECT_TRUE(is_near(weights / factor, expected, 1e-7));
  }
}

TEST(Ladder, GivesTheNullModelAndNoSignalWhereThereIsNothingToLearn) {
  const auto comm = Communicator::world();
  for (WholeCohort cohort : cohorts_of_each_kind(24, 9)) {
    cohort.covariates.resize(24, 0);
    WholeCohort constant = cohort;
    constant.x.setOnes();
    std::ranges::fill(cohort.labels, 0);
    cohort.values.setConstant(0.1);
    for (const WholeCohort& empty : {constant, cohort}) {
      const Fit fit = fit_model(empty.on(comm), default_setting("ladder"));
      EXPECT_TRUE(fit.converged && fit.order.empty()) << cohort.classes << " " << fit.order.size();
      EXPECT_EQ(fit.not_found, "signal");
      EXPECT_TRUE(predictions_of(fit, empty.on(comm)).allFinite());
    }
  }
}

TEST(Ladder, TakesFewerSamplesThanRanksAndAClassOfOne) {
  for (const Index rows : {2, 3, 5}) {
    for (const WholeCohort& cohort : cohorts_of_each_kind(rows, 9)) {
      const TrainingSet set = cohort.on(Communicator::world());
      const TrainingSet alone = cohort.on(Communicator::self());
      const Vector expected = predictions_of(fit_model(alone, default_setting("ladder")), alone);
      EXPECT_LT((predictions_of(fit_model(set, default_setting("ladder")), set) - expected).norm(),
                1e-5)
          << rows << " " << cohort.classes;
    }
  }
}

TEST(Ladder, BalanceAndCalibrationTakeASoftmaxModel) {
  WholeCohort cohort = WholeCohort::of(OutcomeKind::classes, 4, 80, 6);
  std::ranges::replace(cohort.labels, 3, 2);
  cohort.classes = 3;
  const TrainingSet set = cohort.on(Communicator::world());
  const auto logs = [&](const Recipe& recipe) -> Matrix {
    return predictions_of(fit_model(set, exact(5), recipe), set).reshaped(3, 80).transpose();
  };
  for (const bool calibrate : {false, true}) {
    const Matrix evened = logs({.calibrate = calibrate}).rowwise() -
                          Eigen::RowVectorXd(class_shares(cohort).array().log());
    EXPECT_TRUE(is_near(logs({.calibrate = calibrate, .balance = true}).transpose().reshaped(),
                        plain_predictions(cohort, evened), 1e-9));
  }
  EXPECT_LT(cohort.loss(logs({.calibrate = true})), 1.2 * cohort.loss(logs({})));
}

}  // namespace
}  // namespace cosift::test
