#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "engine/base/folds.h"
#include "engine/matrix/partition.h"
#include "engine/methods/catalogue.h"
#include "engine/models/descent.h"
#include "engine/models/pipeline.h"
#include "engine/solvers/laplace.h"
#include "tests/support/whole_cohort.h"

namespace cosift::test {
namespace {

using Eigen::indexing::all;

// The margins that a descent on `training` gives the samples of `others`. Two classes have two.
struct PlainDescent {
  Matrix null;
  std::vector<Matrix> rungs = {};
  std::vector<Indices> orders = {};  // Of each rung's genes.
};

Eigen::RowVectorXd class_shares(const WholeCohort& cohort) {
  Eigen::RowVectorXd shares = Eigen::RowVectorXd::Zero(cohort.classes);
  for (Index i = 0; i < cohort.x.rows(); ++i) shares[cohort.labels[i]] += cohort.weights[i];
  return shares / shares.sum();
}

// Genes, covariates and the intercept, in the units of `training`.
Matrix standardised(const WholeCohort& training, const WholeCohort& others) {
  const Index width = training.x.cols() + training.covariates.cols();
  Matrix a = Matrix::Ones(others.x.rows(), width + (training.outcome == Outcome::survival ? 0 : 1));
  for (Index j = 0; j < width; ++j) {
    const auto column = [&](const WholeCohort& c) -> Array {
      return j < c.x.cols() ? c.x.col(j) : c.covariates.col(j - c.x.cols());
    };
    const double mean = column(training).mean();
    a.col(j) = (column(others) - mean) / std::sqrt((column(training) - mean).square().mean());
  }
  return a;
}

PlainDescent plain_descent(const WholeCohort& training, const WholeCohort& others,
                           const Indices& sizes) {
  const Matrix a = standardised(training, training);
  const Matrix unseen = standardised(training, others);
  const Indices fixed = sequence({training.x.cols(), a.cols()});
  Matrix null = Matrix::Zero(a.cols(), std::max(training.classes, 1));
  double c = 1;
  if (training.classes > 0) {
    null.bottomRows(1) = class_shares(training).array().log();
    c = 1.0 / training.classes;
  } else if (training.outcome == Outcome::continuous) {
    null.bottomRows(1).setConstant(training.weights.dot(training.values) / training.weights.sum());
    c = 0.5;
  }
  if (training.covariates.cols() > 0)
    null(fixed, all) +=
        training.ridge(a(all, fixed), Vector::Constant(std::ssize(fixed), 100), product(a, null));
  PlainDescent descent{product(unseen, null)};
  Indices genes = sequence(training.x.cols());
  Array s = Array::Ones(training.x.cols());
  for (const Index size : sizes) {
    genes.resize(size);
    const Indices columns = concatenated(genes, fixed);
    Vector gamma = Vector::Constant(std::ssize(columns), 100);
    gamma.head(size) = std::sqrt(size) / (8 * c) * s(genes).pow(0.75) / s(genes).pow(0.75).sum();
    const Matrix b = training.ridge(a(all, columns), gamma, product(a, null));
    s(genes) = b.topRows(size).rowwise().norm().array();
    std::ranges::sort(genes, std::greater(), [&](Index j) { return s[j]; });
    descent.rungs.push_back(product(unseen(all, columns), b));
    descent.orders.push_back(genes);
  }
  return descent;
}

double smoothed_loss(const WholeCohort& cohort, const Matrix& margins) {
  const double rows = real(margins.rows());
  const double n = std::pow(cohort.weights.sum(), 2) / cohort.weights.squaredNorm();
  if (cohort.outcome == Outcome::continuous)
    return n / 2 * std::log(2 * cohort.loss(margins) / rows);
  if (cohort.outcome == Outcome::survival) return cohort.loss(margins) * n / rows;
  double loss = 0;
  for (Index i = 0; i < margins.rows(); ++i) {
    const Vector y = Vector::Unit(cohort.classes, cohort.labels[i]);
    const Vector logs = margins.row(i).array() - std::log(margins.row(i).array().exp().sum());
    loss -= cohort.weights[i] * logs.dot(y + 2 / n * (class_shares(cohort).transpose() - y));
  }
  return loss * n / rows;
}

double least_point(const std::function<double(double)>& loss) {
  double low = 0;
  double high = 64;
  while (high - low > 1e-8) {
    const double third = (high - low) / 3;
    loss(low + third) <= loss(high - third) ? high -= third : low += third;
  }
  return low;
}

// As `predictions` gives them.
Vector plain_predictions(const WholeCohort& cohort, Matrix margins) {
  if (cohort.classes > 0) margins.colwise() -= Vector(margins.array().exp().rowwise().sum().log());
  return margins.transpose().reshaped();
}

Vector predictions_of(const Fit& fit, const TrainingSet& set) {
  return gather_samples(set.samples.comm,
                        to_vector(predictions(fit.model, set.samples, set.covariates).values));
}

PlainDescent plain_out_of_fold(const WholeCohort& cohort, const std::vector<int>& fold_of,
                               const Indices& sizes) {
  PlainDescent pooled{Matrix::Zero(cohort.x.rows(), std::max(cohort.classes, 1))};
  pooled.rungs.assign(sizes.size(), pooled.null);
  for (int fold = 0; fold < 5; ++fold) {
    const Split split = Split::of(fold_of, fold);
    const PlainDescent inner =
        plain_descent(cohort.rows(split.training), cohort.rows(split.held_out), sizes);
    pooled.null(split.held_out, all) = inner.null;
    for (std::size_t k = 0; k < sizes.size(); ++k)
      pooled.rungs[k](split.held_out, all) = inner.rungs[k];
  }
  return pooled;
}

void expect_plain_ladder(const WholeCohort& cohort, bool sparse, const Indices& sizes,
                         std::optional<Index> top) {
  const TrainingSet set = cohort.on(Communicator::world(), sparse);
  const Fit fit = fit_model(set, default_setting("ladder"), {.top = top});
  const Vector predicted = predictions_of(fit, set);
  if (!set.samples.comm.is_root()) return;
  const Ladder ladder = fit.ladder.value_or(Ladder());
  EXPECT_TRUE(fit.converged);
  ASSERT_EQ(each(ladder.rungs, &Rung::size), sizes);
  EXPECT_EQ(ladder.labels, cohort.labels);
  EXPECT_EQ(ladder.values, to_list(cohort.values));
  ASSERT_EQ(ladder.fold_of, stratified_folds(cohort.labels, 5, 1, 0));

  const PlainDescent pooled = plain_out_of_fold(cohort, ladder.fold_of, sizes);
  Array losses(sizes.size());
  Array slopes(sizes.size());
  for (Index k = 0; k < losses.size(); ++k) {
    const auto margins = [&](double slope) -> Matrix {
      return pooled.null + slope * pooled.rungs[k];
    };
    slopes[k] = least_point([&](double slope) { return smoothed_loss(cohort, margins(slope)); });
    losses[k] = smoothed_loss(cohort, margins(slopes[k]));
    EXPECT_NEAR(ladder.rungs[k].slope, slopes[k], 1e-5);
    EXPECT_NEAR(ladder.rungs[k].loss, losses[k], 1e-6);
    EXPECT_TRUE(is_near(to_vector(ladder.rungs[k].held_out.values),
                        plain_predictions(cohort, margins(slopes[k])), 1e-5));
  }
  EXPECT_NEAR(ladder.gain, smoothed_loss(cohort, pooled.null) - losses.minCoeff(), 1e-6);
  EXPECT_EQ(ladder.suggested_size, sizes[where(losses.size(), [&](Index k) {
                                           return losses[k] <= losses.minCoeff() + 2;
                                         }).back()]);
  Array weights = (to_vector(converted<double>(sizes)).array() > real(top.value_or(sizes[0])))
                      .select(0, (-losses / 2).exp());
  weights = (weights / weights.sum() < 0.01).select(0, weights).eval();
  weights /= weights.sum();
  EXPECT_TRUE(is_near(to_vector(each(ladder.rungs, &Rung::weight)), weights, 1e-6));

  const PlainDescent whole = plain_descent(cohort, cohort, sizes);
  Matrix margins = whole.null;
  Indices order;
  Indices rung_of;
  for (Index k = 0; k < losses.size(); ++k) {
    margins += weights[k] * slopes[k] * whole.rungs[k];
    if (order.empty() && weights[k] * slopes[k] < 1e-9) continue;
    if (order.empty()) order = rung_of = whole.orders[k];
    std::ranges::copy(whole.orders[k], order.begin());
    std::fill_n(rung_of.begin(), sizes[k], sizes[k]);
  }
  EXPECT_TRUE(is_near(predicted, plain_predictions(cohort, margins), 1e-5));
  EXPECT_EQ(fit.order, order);
  EXPECT_EQ(fit.model.features(), sorted(order));
  EXPECT_EQ(ladder.rung_of, rung_of);
}

TEST(Ladder, MatchesAPlainReferenceOnWideDataWithWeightsAndCovariates) {
  for (const WholeCohort& cohort : cohorts_of_each_kind(32, 40))
    expect_plain_ladder(cohort, false, {40, 20, 10, 5, 2, 1}, {});
}

TEST(Ladder, MatchesItOnTallSparseDataWithACap) {
  for (WholeCohort cohort : cohorts_of_each_kind(60, 13)) {
    cohort.covariates.resize(60, 0);
    expect_plain_ladder(cohort, true, {13, 5, 4, 2, 1}, 4);
  }
}

Setting at_rung(Index size) {
  Setting setting = default_setting("ladder");
  setting.params.set("rung", std::to_string(size));
  return setting;
}

TEST(Ladder, GivesOneRungAloneAlsoWhenSamplesRepeat) {
  for (const WholeCohort& distinct : cohorts_of_each_kind(20, 50)) {
    const WholeCohort cohort = distinct.rows(concatenated(sequence(20), {0, 0, 7}));
    const TrainingSet set = cohort.on(Communicator::world());
    for (const Indices& sizes : {Indices{50}, {50, 30}, {50, 20, 10, 7}}) {
      const Fit fit = fit_model(set, at_rung(sizes.size() == 1 ? 99 : sizes.back()));
      const PlainDescent plain = plain_descent(cohort, cohort, sizes);
      EXPECT_TRUE(fit.ladder && fit.ladder->rungs.empty() && fit.ladder->found_signal());
      EXPECT_EQ(fit.order, plain.orders.back());
      EXPECT_TRUE(is_near(predictions_of(fit, set),
                          plain_predictions(cohort, plain.null + plain.rungs.back()), 1e-7));
    }
    EXPECT_EQ(fit_model(set, at_rung(20), {.top = 3}).order.size(), 3);
  }
}

TEST(Ladder, LosesNoDigitsToSinglePrecisionOnAVeryWideRung) {
  for (const WholeCohort& distinct : cohorts_of_each_kind(20, 8200)) {
    const WholeCohort cohort = distinct.rows(concatenated(sequence(20), {0, 0, 7}));
    const TrainingSet set = cohort.on(Communicator::world());
    const Standardisation units = Standardisation::of(set);
    const Design design = units.design(set);
    const RidgeProblem problem{design, joint_family(set, units.response),
                               prior_variances(design, 1e-3)};
    ASSERT_TRUE(repays_single_gram(problem.sizes()));
    const Matrix zero = Matrix::Zero(design.columns(), problem.family.columns());
    const Mode mode = find_mode(problem, {zero});
    const Posterior exact = laplace(problem, {to_vector(entries(zero)), {}}, {}, Purpose::mode);
    const Matrix full = problem.by_column(exact.mode.coefficients).topRows(8200);
    EXPECT_TRUE(mode.converged);
    EXPECT_LT((mode.coefficients.topRows(8200) - full).norm(), 1e-8 * full.norm());
  }
}

TEST(Ladder, SolvesTallRungsInSinglePrecisionToTheirToleranceInDouble) {
  const auto comm = Communicator::world();
  for (const WholeCohort& cohort : cohorts_of_each_kind(1600, 200)) {
    TrainingSet set = cohort.on(comm);
    // Far from zero and with twins, rounding is at its worst.
    Matrix x = cohort.x.array() + 40;
    x.col(1) = x.col(0);
    set.samples = distribute<float>(comm, x);
    const Standardisation units = Standardisation::of(set);
    const Design design = units.design(set);
    RidgeProblem problem{design, joint_family(set, units.response), prior_variances(design, 0.1)};
    ASSERT_TRUE(allows_steps(Storage::of(design)));
    Mode mode{Matrix::Zero(design.columns(), problem.family.columns())};
    for (const Index size : {200, 170, 20}) {
      mode = mode.keep(problem.columns_with(sequence(size)));
      problem = problem.keep(sequence(size));
      mode = find_mode(problem, mode);
      EXPECT_TRUE(mode.converged);
      EXPECT_EQ(mode.column_gram.size() > 0, size > 20 && problem.family.columns() == 1);
      RidgePoint point(problem, mode.coefficients.reshaped());
      point.column_curvatures();
      EXPECT_LT(point.scaled_gradient(), 1e-8) << size;
    }
  }
}

TEST(Ladder, HoldsOutAFifthOfManySamplesAndKeepsGroupsWhole) {
  const auto comm = Communicator::world();
  for (const Index rows : {4999, 5000}) {
    TrainingSet set = WholeCohort::of(Outcome::continuous, 0, rows, 6).on(comm);
    // Each group of ten has one response, which tells it apart.
    set.groups.emplace();
    for (const Index i : sequence(comm.share_of(rows)))
      set.groups->push_back(static_cast<int>(i / 10));
    set.values = converted<double>(*set.groups);
    const Ladder ladder = fit_model(set, default_setting("ladder")).ladder.value_or(Ladder());
    if (!comm.is_root()) continue;
    ASSERT_EQ(std::ssize(ladder.fold_of), rows == 5000 ? 1000 : rows);
    for (std::size_t i = 0; i < ladder.fold_of.size(); ++i) {
      EXPECT_EQ(ladder.fold_of[i], ladder.fold_of[i - i % 10]);
      EXPECT_EQ(ladder.values[i], ladder.values[i - i % 10]);
    }
  }
}

TEST(Ladder, IsTheSameOnOneRankAndOnAllOnTheLargeRoute) {
  for (const WholeCohort& cohort : pick(cohorts_of_each_kind(1030, 1040), Indices{1, 2})) {
    const Fit alone = fit_model(cohort.on(Communicator::self()), at_rung(1040));
    const Fit together = fit_model(cohort.on(Communicator::world(), true), at_rung(1040));
    EXPECT_TRUE(alone.converged && together.converged);
    EXPECT_TRUE(is_near(dense_weights(together, 1040), dense_weights(alone, 1040), 1e-6));
  }
}

TEST(Ladder, DoesNotDependOnTheUnitsOfAResponse) {
  const auto comm = Communicator::world();
  const WholeCohort cohort = WholeCohort::of(Outcome::continuous, 0, 30, 50);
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
      EXPECT_TRUE(fit.ladder && !fit.ladder->found_signal());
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
  WholeCohort cohort = WholeCohort::of(Outcome::classes, 4, 80, 6);
  std::ranges::replace(cohort.labels, 3, 2);
  cohort.classes = 3;
  const TrainingSet set = cohort.on(Communicator::world());
  const auto logs = [&](const Recipe& recipe) -> Matrix {
    return predictions_of(fit_model(set, at_rung(5), recipe), set).reshaped(3, 80).transpose();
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
