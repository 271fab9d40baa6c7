#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/matrix/partition.h"
#include "engine/methods/catalogue.h"
#include "engine/models/calibration.h"
#include "engine/models/parts.h"
#include "engine/models/pipeline.h"
#include "engine/solvers/newton.h"
#include "tests/support/whole_cohort.h"

namespace cosift::test {
namespace {

// Those whose family has the reference's columns, which the logistic one has not.
std::vector<WholeCohort> joint_cohorts(Index rows, Index columns) {
  return pick(cohorts_of_each_kind(rows, columns), Indices{1, 2, 3});
}

void expect_plain_derivatives(const WholeCohort& cohort, double size) {
  const auto comm = Communicator::world();
  const Family family = joint_family(cohort.on(comm));
  const Matrix margins = size * normal_matrix(cohort.x.rows(), family.columns(), 5);
  const Matrix change = normal_matrix(margins.rows(), margins.cols(), 6);
  const Matrix hessian = cohort.hessian(margins);
  const Loss loss = family.at(my_rows(comm, margins));
  const auto expect_near = [&](const Matrix& mine, const Vector& expected) {
    EXPECT_LT((gather_samples(comm, mine).reshaped() - expected).norm(), 1e-11);
  };
  EXPECT_NEAR(loss.value, cohort.loss(margins), 1e-12 * (1 + std::abs(loss.value)));
  expect_near(loss.residuals, cohort.residuals(margins).reshaped());
  expect_near(family.curvatures(loss), hessian.diagonal());
  expect_near(family.hessian(loss)(my_rows(comm, change)), product(hessian, change.reshaped()));
}

TEST(Families, MatchPlainSumsAlsoAtHugeMarginsAndOnRanksWithoutRows) {
  for (const Index rows : {3, 41}) {
    for (const WholeCohort& cohort : joint_cohorts(rows, 3)) {
      for (const double size : {0, 1, 30, 2000}) expect_plain_derivatives(cohort, size);
    }
  }
}

TEST(Families, TakeASetThatLacksAClassOrEventsOrHasThemOnOneRank) {
  for (WholeCohort cohort : joint_cohorts(41, 3)) {
    for (const Index kept : {8, 0}) {
      std::fill(cohort.labels.begin() + kept, cohort.labels.end(), 0);
      expect_plain_derivatives(cohort, 1);
      EXPECT_TRUE(joint_family(cohort.on(Communicator::world())).null_margins().allFinite());
    }
  }
}

TEST(Families, GradientsMatchFiniteDifferencesAndTheNullModelIsFlat) {
  const auto comm = Communicator::world();
  for (const WholeCohort& cohort : cohorts_of_each_kind(30, 5)) {
    for (const bool sparse : {false, true}) {
      const TrainingSet set = cohort.on(comm, sparse);
      const Design design = Standardisation::of(set).design(set);
      const Family family = joint_family(set);
      const Matrix b = normal_matrix(design.columns(), family.columns(), 4) / 4;
      Matrix differences = b;
      for (Index j = 0; j < b.size(); ++j) {
        Matrix step = 0 * b;
        step(j) = 1e-5;
        differences(j) =
            (family.at(design, b + step).value - family.at(design, b - step).value) / 2e-5;
      }
      EXPECT_TRUE(is_near(family.at(design, b).gradient, differences, 1e-7));
      const Loss null =
          family.at(family.null_margins().transpose().replicate(design.local_samples(), 1));
      EXPECT_LT(gather_samples(comm, null.residuals).colwise().sum().norm(), 1e-12);
      if (sparse) continue;
      Loss stepped = family.at(design, b / 2);
      family.step(design, stepped, b / 2);
      EXPECT_TRUE(is_near(stepped.gradient, differences, 1e-5));
    }
  }
}

TEST(Families, EverySolverReachesThePlainMinimum) {
  const auto comm = Communicator::world();
  for (const auto& [rows, columns] : {std::pair{3, 4}, {50, 6}, {20, 40}}) {
    for (const WholeCohort& cohort : joint_cohorts(rows, columns)) {
      if (cohort.classes > 0) continue;  // Only the ladder solves for several margins.
      const TrainingSet set = cohort.on(comm, rows == 50);
      const Design design = Standardisation::of(set).design(set);
      const Matrix offsets = Matrix::Zero(rows, 1);
      const RidgeProblem problem{design, joint_family(set),
                                 normal_matrix(design.columns(), 1, 3).array().exp()};
      const Matrix plain = whole_of(design);
      const Matrix best = cohort.ridge(plain, problem.variances, offsets);
      const Vector zero = Vector::Zero(best.size());
      const Posterior lbfgs = laplace(problem, {zero, {}}, {Route::Solver::lbfgs}, Purpose::result);
      EXPECT_TRUE(lbfgs.converged);
      EXPECT_TRUE(is_near(lbfgs.mode.coefficients, best.reshaped(), 1e-6));
      for (const auto form : {HessianForm::primal, HessianForm::dual}) {
        RidgePoint point(problem, zero);
        Hessian hessian(problem, form);
        EXPECT_TRUE(minimise_newton(point, hessian, 1e-10));
        EXPECT_TRUE(is_near(point.coefficients(), best.reshaped(), 1e-8));
      }
      Matrix whole = product(plain.transpose(),
                             product(cohort.hessian(offsets + product(plain, best)), plain));
      whole.diagonal() += problem.variances.cwiseInverse();
      EXPECT_TRUE(is_near(laplace(problem, {zero, {}}, {}, Purpose::result).determined_shares,
                          1 - inverse(whole).diagonal().array() / problem.variances.array(), 1e-7));
    }
  }
}

Setting unpenalised() {
  Setting setting = default_setting("ridge");
  setting.params.set("variance", "1e8");
  return setting;
}

TEST(Ridge, WithAHugeVarianceIsTheMaximumLikelihoodFitWithItsErrors) {
  const auto comm = Communicator::world();
  for (const OutcomeKind outcome : {OutcomeKind::survival, OutcomeKind::continuous}) {
    const WholeCohort cohort = WholeCohort::of(outcome, 0, 70, 4);
    Matrix a(70, outcome == OutcomeKind::survival ? 6 : 7);
    a << cohort.x, cohort.covariates, Matrix::Ones(70, a.cols() - 6);
    const Vector best = cohort.ridge(a, Vector::Constant(a.cols(), INFINITY), Vector::Zero(70));
    const Vector margins = product(a, best);
    // As in lm, a sample of no weight gives no degree of freedom.
    const double freedom = real((cohort.weights.array() > 0).count() - 7);
    const double noise = outcome == OutcomeKind::survival ? 1 : 2 * cohort.loss(margins) / freedom;
    const Vector variances =
        noise * inverse(product(a.transpose(), product(cohort.hessian(margins), a))).diagonal();
    const Fit fit = fit_model(cohort.on(comm), unpenalised());
    EXPECT_TRUE(fit.converged);
    EXPECT_EQ(fit.model.outcome(), outcome);
    EXPECT_TRUE(is_near(dense_weights(fit, 4).head(4), best.head(4), 1e-7));
    EXPECT_TRUE(is_near(to_vector(fit.model.parts[0].covariate_weights), best.segment(4, 2), 1e-7));
    for (const Term& term : fit.model.parts[0].terms)
      EXPECT_NEAR(
          term.std_error * term.weight / term.std_weight / std::sqrt(variances[term.feature]), 1,
          1e-4);
  }
}

TEST(Ridge, StoresBreslowsBaselineForRisksThatAreCentred) {
  const auto comm = Communicator::world();
  const WholeCohort cohort = WholeCohort::of(OutcomeKind::survival, 0, 40, 60);
  const TrainingSet set = cohort.on(comm);
  for (const Setting& setting : {default_setting("ridge"), covariates_alone()}) {
    const LinearModel model = fit_model(set, setting).model;
    const PredictionTable table = predictions(model, set.samples, set.covariates);
    EXPECT_EQ(table.classes, 1);
    const Array risks = gather_samples(comm, to_vector(table.values));
    EXPECT_NEAR(risks.mean(), 0, 1e-12);
    const Array sizes = cohort.weights.array() * risks.exp();
    for (const double time : {-1.0, 0.0, 4.0, 4.5, 1e9}) {
      double hazard = 0;
      for (Index i = 0; i < 40; ++i) {
        if (cohort.labels[i] == 1 && cohort.values[i] <= time && cohort.weights[i] > 0)
          hazard += cohort.weights[i] /
                    (cohort.values.array() >= cohort.values[i]).select(sizes, 0).sum();
      }
      EXPECT_NEAR(model.baseline.survival(time, 0.3), std::exp(-hazard * std::exp(0.3)), 1e-12);
    }
    EXPECT_EQ(model.baseline.survival(9, 1e4), 0);
  }
}

TEST(Ridge, GivesTheNullModelWhereThereIsNothingToLearn) {
  const auto comm = Communicator::world();
  WholeCohort cohort = WholeCohort::of(OutcomeKind::survival, 0, 12, 20);
  cohort.covariates.resize(12, 0);
  const Fit bare = fit_model(cohort.on(comm), covariates_alone());
  EXPECT_TRUE(bare.converged && dense_weights(bare, 20).isZero(0));
  EXPECT_LT(bare.model.baseline.survival(1e9, 0), 1);
  std::ranges::fill(cohort.labels, 0);
  const Fit eventless = fit_model(cohort.on(comm), default_setting("ridge"));
  EXPECT_TRUE(eventless.converged && dense_weights(eventless, 20).isZero(0));
  EXPECT_EQ(eventless.model.baseline.survival(1e9, 0), 1);
  cohort.outcome = OutcomeKind::continuous;
  cohort.values.setConstant(0.1);
  EXPECT_TRUE(is_near(dense_weights(fit_model(cohort.on(comm), default_setting("ridge")), 20),
                      0.1 * Vector::Unit(21, 20), 0));
}

TEST(Ridge, DoesNotDependOnTheUnitsOfAResponse) {
  const auto comm = Communicator::world();
  const WholeCohort cohort = WholeCohort::of(OutcomeKind::continuous, 0, 30, 50);
  const Vector expected = dense_weights(fit_model(cohort.on(comm), default_setting("ridge")), 50);
  for (const auto& [shift, factor] : {std::pair{1e6, 1.0}, {0, 1e-6}, {0, -1e12}}) {
    WholeCohort other = cohort;
    other.values = shift + factor * cohort.values.array();
    Vector weights = dense_weights(fit_model(other.on(comm), default_setting("ridge")), 50);
    weights[50] -= shift;
    EXPECT_TRUE(is_near(weights / factor, expected, 1e-8));
  }
}

TEST(SoftmaxCalibration, FindsTheSlopeAndOffsetsOfMarginsAndNeverTurnsThemRound) {
  const auto comm = Communicator::world();
  constexpr Index rows = 20'000;
  WholeCohort cohort{OutcomeKind::classes, 3, Matrix::Zero(rows, 1), {}, {}, Vector::Ones(rows)};
  const Matrix truth = normal_matrix(rows, 3, 1);
  const Matrix noise = normal_matrix(rows, 1, 2);
  for (Index i = 0; i < rows; ++i) {
    const Array odds = truth.row(i).array().exp();
    const double drawn = odds.sum() * std::erfc(noise(i) / std::sqrt(2)) / 2;
    cohort.labels.push_back((drawn > odds[0] ? 1 : 0) + (drawn > odds[0] + odds[1] ? 1 : 0));
  }
  const auto calibrated = [&](double factor) {
    std::vector<std::vector<double>> margins;
    for (Index k = 0; k < 3; ++k)
      margins.push_back(to_list(my_rows(comm, factor * (truth.col(k).array() - k))));
    return softmax_calibration(cohort.on(comm), margins);
  };
  const std::vector<Calibration> found = calibrated(4);
  EXPECT_NEAR(found[0].slope, 0.25, 0.01);
  EXPECT_NEAR(found[2].offset - found[0].offset, 2, 0.1);
  for (const double factor : {0, -1}) EXPECT_EQ(calibrated(factor)[1].slope, 0);
}

TEST(Methods, ThatTakeOnlyClassesSayWhichTakeMore) {
  for (const Method& method : all_methods()) {
    const std::string error = error_of([&] { require_outcome(method, OutcomeKind::survival); });
    const bool refuses = method.name.starts_with("sbl") || method.name == "ard";
    EXPECT_EQ(error.find("ridge") != std::string::npos, refuses) << error;
    EXPECT_TRUE(method.takes(OutcomeKind::classes));
  }
}

}  // namespace
}  // namespace cosift::test
