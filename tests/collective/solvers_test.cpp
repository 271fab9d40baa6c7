#include "engine/matrix/correlation.h"
#include "engine/solvers/decompositions.h"
#include "engine/solvers/elastic_net_path.h"
#include "engine/solvers/laplace.h"
#include "engine/solvers/lbfgs.h"
#include "engine/solvers/line_search.h"
#include "engine/solvers/newton.h"
#include "engine/solvers/preconditioner.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

const std::vector<std::pair<Index, Index>> shapes{{3, 4}, {60, 7}, {25, 70}};

struct RidgeCase {
  Matrix plain;
  RidgeProblem problem;
};

RidgeCase make_case(Index rows, Index columns) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(rows, columns, 1);
  return {
      standardised_with_ones(x),
      {Design::standardised_with_intercept(distribute<float>(comm, x)),
       logistic_family(comm, noisy_labels(x, 2)), normal_matrix(columns + 1, 1, 3).array().exp()}};
}

Matrix plain_hessian(const RidgeCase& c, const Vector& b) {
  const Array mu = 1 / (1 + (-product(c.plain, b).array()).exp());
  Matrix h = product(c.plain.transpose(), (mu * (1 - mu)).matrix().asDiagonal() * c.plain);
  h.diagonal() += c.problem.variances.cwiseInverse();
  return h;
}

TEST(RidgeProblem, GradientMatchesFiniteDifferences) {
  for (const auto& [rows, columns] : shapes) {
    const RidgeCase c = make_case(rows, columns);
    const Vector b = normal_matrix(columns + 1, 1, 4) / 4;
    Vector differences(b.size());
    for (Index j = 0; j < b.size(); ++j) {
      const Vector step = 1e-5 * Vector::Unit(b.size(), j);
      differences[j] =
          (RidgePoint(c.problem, b + step).value() - RidgePoint(c.problem, b - step).value()) /
          2e-5;
    }
    EXPECT_TRUE(is_near(RidgePoint(c.problem, b).gradient(), differences, 1e-7));
  }
}

TEST(RidgeProblem, AWeightOfTwoIsARepeatedRow) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(21, 6, 1).cwiseMax(0);
  const Vector labels = noisy_labels(x, 2);
  const Indices twice{0, 5, 6, 20};
  const Indices rows = concatenated(sequence(21), twice);
  Vector weights = Vector::Ones(21);
  weights(twice).setConstant(2);
  const Vector b = normal_matrix(6, 1, 3);
  for (const auto store : {distribute<float>, distribute_sparse}) {
    // Standardising is unweighted, so both get the same centres and scales.
    const auto problem_of = [&](const Matrix& values, const Family& family) {
      return RidgeProblem{
          {store(comm, values), sequence(6), Vector::Ones(6), Vector::Constant(6, 2)},
          family,
          Vector::Ones(6)};
    };
    const RidgeProblem weighted = problem_of(x, logistic_family(comm, labels, weights));
    const RidgeProblem repeated =
        problem_of(x(rows, Eigen::indexing::all), logistic_family(comm, labels(rows)));
    RidgePoint point(weighted, b);
    RidgePoint expected(repeated, b);
    EXPECT_NEAR(point.value(), expected.value(), 1e-12);
    EXPECT_TRUE(is_near(point.gradient(), expected.gradient(), 1e-13));
    EXPECT_TRUE(is_near(point.column_curvatures(), expected.column_curvatures(), 1e-13));
  }
}

struct LeastSquares {
  RidgeProblem problem;
  Matrix gram;     // X'WX.
  Vector moments;  // X'Wy.
};

LeastSquares least_squares(Index rows, Index columns) {
  const auto comm = Communicator::world();
  RidgeCase c = make_case(rows, columns);
  const Vector y = c.plain.col(0) + normal_matrix(rows, 1, 6) + Vector::Ones(rows);
  const Vector weights = normal_matrix(rows, 1, 7).cwiseAbs();
  c.problem.family = {comm, Gaussian{my_rows(comm, y), my_rows(comm, weights)}};
  return {c.problem, product(c.plain.transpose(), weights.asDiagonal() * c.plain),
          product(c.plain.transpose(), weights.cwiseProduct(y))};
}

TEST(Gaussian, EverySolverReachesTheClosedForm) {
  for (const auto& [rows, columns] : shapes) {
    const auto [problem, gram, moments] = least_squares(rows, columns);
    const Matrix covariance = inverse(gram + Matrix(problem.variances.cwiseInverse().asDiagonal()));
    const Vector expected = product(covariance, moments);
    const Vector zero = Vector::Zero(columns + 1);
    const Posterior lbfgs = laplace(problem, {zero, {}}, {Route::Solver::lbfgs}, Purpose::result);
    EXPECT_TRUE(is_near(lbfgs.mode.coefficients, expected, 1e-6));
    EXPECT_TRUE(is_near(lbfgs.determined_shares,
                        1 - covariance.diagonal().array() / problem.variances.array(), 1e-10));
    for (const auto form : {Hessian::Form::primal, Hessian::Form::dual}) {
      RidgePoint point(problem, zero);
      Hessian hessian(problem, form);
      EXPECT_TRUE(minimise_newton(point, hessian, 1e-10));
      EXPECT_TRUE(is_near(point.coefficients(), expected, 1e-10));
    }
  }
}

// Given the signs of the weights, the optimality conditions are a linear system.
TEST(Gaussian, TheElasticNetPathReachesTheClosedForm) {
  constexpr double alpha = 0.7;
  for (const auto& [rows, columns] : {std::pair{25, 70}, {1500, 130}}) {
    const auto [problem, gram, moments] = least_squares(rows, columns);
    ElasticNetPath path(problem, alpha);
    for (const double share : {0.5, 0.1, 0.003}) {
      EXPECT_TRUE(path.move_to(share * path.largest_lambda(), 1e-9));
      const double penalty = share * path.largest_lambda() * rows;
      const Vector b = path.coefficients();
      const Indices active = where(b.size(), [&](Index j) { return b[j] != 0; });
      Vector ridge = Vector::Constant(b.size(), penalty * (1 - alpha));
      ridge[columns] = 1 / problem.variances[columns];
      Vector pull = penalty * alpha * b.cwiseSign();
      pull[columns] = 0;
      const Matrix system = gram + Matrix(ridge.asDiagonal());
      EXPECT_TRUE(is_near(b(active),
                          product(inverse(system(active, active)), Vector(moments - pull)(active)),
                          1e-7));
      EXPECT_LE((moments - product(system, b)).cwiseAbs().maxCoeff(), penalty * alpha * (1 + 1e-8));
    }
  }
}

TEST(Hessian, BothFormsMatchThePlainInverse) {
  for (const auto& [rows, columns] : shapes) {
    const RidgeCase c = make_case(rows, columns);
    const Vector b = normal_matrix(columns + 1, 1, 4) / 4;
    const Matrix covariance = inverse(plain_hessian(c, b));
    const Vector shares = 1 - covariance.diagonal().array() / c.problem.variances.array();
    for (const auto form : {Hessian::Form::primal, Hessian::Form::dual}) {
      Hessian hessian(c.problem, form);
      hessian.factor(RidgePoint(c.problem, b).sample_curvatures());
      EXPECT_TRUE(is_near(hessian.solve(b), product(covariance, b), 1e-10));
      EXPECT_TRUE(is_near(hessian.determined_shares(), shares, 1e-10));
    }
  }
}

TEST(Hessian, TinySharesKeepTheirDigits) {
  RidgeCase c = make_case(30, 5);
  c.problem.variances.setConstant(1e-20);
  RidgePoint point(c.problem, Vector::Zero(6));
  for (const auto form : {Hessian::Form::primal, Hessian::Form::dual}) {
    Hessian hessian(c.problem, form);
    hessian.factor(point.sample_curvatures());
    EXPECT_TRUE(is_near(hessian.determined_shares(), 1e-20 * point.column_curvatures(), 1e-10));
  }
}

TEST(Solvers, PrimalDualAndLbfgsReachTheSameMinimum) {
  for (const auto& [rows, columns] : shapes) {
    const RidgeCase c = make_case(rows, columns);
    // Far from the minimum, where a full Newton step overshoots.
    const Vector start = 5 * normal_matrix(columns + 1, 1, 5);
    const Posterior lbfgs =
        laplace(c.problem, {start, {}}, {Route::Solver::lbfgs}, Purpose::result);
    EXPECT_TRUE(lbfgs.converged);
    for (const auto form : {Hessian::Form::primal, Hessian::Form::dual}) {
      RidgePoint point(c.problem, start);
      Hessian hessian(c.problem, form);
      EXPECT_TRUE(minimise_newton(point, hessian, 1e-10));
      EXPECT_LT(point.gradient().norm(), 1e-8);
      EXPECT_TRUE(is_near(lbfgs.mode.coefficients, point.coefficients(), 1e-6));
    }
  }
}

TEST(Solvers, AnUnreachableToleranceIsReported) {
  const RidgeCase c = make_case(40, 5);
  RidgePoint point(c.problem, Vector::Zero(6));
  Hessian hessian(c.problem, Hessian::Form::primal);
  EXPECT_FALSE(minimise_newton(point, hessian, 1e-30));
  EXPECT_LT(point.scaled_gradient(), 1e-12);
}

TEST(Laplace, EstimatedSharesAreCloseOnIndependentFeatures) {
  RidgeCase c = make_case(150, 200);
  c.problem.variances.setConstant(0.05);
  const WarmStart start{Vector::Zero(201), {}};
  const Route estimate{Route::Solver::automatic, Route::Curvature::estimate};
  EXPECT_TRUE(
      is_near(laplace(c.problem, start, estimate, Purpose::result).determined_shares.head(200),
              laplace(c.problem, start, {}, Purpose::result).determined_shares.head(200), 0.15));
}

TEST(Laplace, SinglePrecisionRoundsMeetTheirToleranceInDouble) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(1100, 1030, 1);
  // Far from zero, and with a weak prior that lets the classes separate, rounding is at its worst.
  for (const double centre : {0, 80}) {
    for (const double variance : {0.01, 100.0}) {
      const RidgeProblem problem{
          Design::standardised_with_intercept(distribute<float>(comm, x.array() + centre)),
          logistic_family(comm, noisy_labels(x, 2)), Vector::Constant(1031, variance)};
      ASSERT_TRUE(allows_steps(Storage::of(problem.design)));
      const Posterior posterior =
          laplace(problem, {Vector::Zero(1031), {}}, {}, Purpose::iteration);
      EXPECT_TRUE(posterior.converged);
      EXPECT_TRUE(RidgePoint(problem, posterior.mode.coefficients).is_solved(2e-3))
          << centre << " " << variance;
    }
  }
}

TEST(Hessian, GivesTheSameSharesFromADualFormInSinglePrecision) {
  const auto comm = Communicator::world();
  const Matrix factors = product(normal_matrix(260, 3, 1), normal_matrix(3, 600, 2));
  const Matrix x = factors + 0.3 * normal_matrix(260, 600, 3);
  // The second is too wide a prior for single precision.
  for (const auto& [variance, tolerance] : {std::pair{0.026, 1e-6}, {0.027, 0}}) {
    RidgeProblem problem{Design::standardised_with_intercept(distribute<float>(comm, x)),
                         logistic_family(comm, noisy_labels(x, 2)),
                         Vector::Constant(601, variance)};
    problem.variances[600] = 100;
    const auto shares = [&](Precision precision) -> Array {
      Hessian hessian(problem, HessianForm::dual, precision);
      hessian.factor(Matrix::Constant(problem.design.local_samples(), 1, 0.25));
      return hessian.determined_shares();
    };
    EXPECT_LE((shares(Precision::single) / shares(Precision::full) - 1).abs().maxCoeff(),
              tolerance);
  }
}

TEST(Preconditioner, ASubsampleBringsATallHessianWithTwinsNearTheIdentity) {
  const auto comm = Communicator::world();
  Matrix x = normal_matrix(2000, 20, 1);
  x.col(1) = x.col(0);
  x.col(2) = Vector::Unit(2000, 7);  // A gene of one sample, which a subsample is likely to miss.
  const auto problem_of = [&](const Matrix& rows) {
    return RidgeProblem{Design::standardised_with_intercept(distribute<float>(comm, rows)),
                        logistic_family(comm, noisy_labels(rows, 2)), Vector::Ones(21)};
  };
  const RidgeProblem problem = problem_of(x);
  const auto preconditioner =
      precondition_by_subsample(problem, RidgePoint(problem, Vector::Zero(21)));
  if (!preconditioner) FAIL();
  const Matrix standard = standardised_with_ones(x);
  const Matrix hessian = product(standard.transpose(), standard) / 4 + Matrix::Identity(21, 21);
  Matrix conditioned(21, 21);
  for (Index j = 0; j < 21; ++j)
    conditioned.col(j) =
        preconditioner->gradient(product(hessian, preconditioner->step(Vector::Unit(21, j))));
  // Sampling alone spreads them from 0.64 to 1.8, and the rare gene's is 2. Scaling by the diagonal
  // would leave the twins at 0.002.
  const Vector values = symmetric_eigenpairs(conditioned).values;
  EXPECT_GT(values.minCoeff(), 0.5);
  EXPECT_LT(values.maxCoeff(), 3);

  const RidgeProblem few = problem_of(x.topRows(500));
  EXPECT_FALSE(precondition_by_subsample(few, RidgePoint(few, Vector::Zero(21))));
}

TEST(LbfgsHistory, MatchesDenseBfgsUpdatesAlsoOnceItForgets) {
  constexpr Index capacity = 4;
  for (const Index size : {2, 9}) {
    const Matrix root = normal_matrix(size, size, 1);
    const Matrix identity = Matrix::Identity(size, size);
    const Matrix steps = normal_matrix(size, 7, 2);
    // Not quite one quadratic, so that S'Y is not symmetric.
    const Matrix changes = product(product(root, root.transpose()) + identity, steps) +
                           0.05 * steps.cwiseProduct(normal_matrix(size, 7, 4));
    LbfgsHistory history(Communicator::world(), size, capacity);
    for (Index newest = 0; newest < steps.cols(); ++newest) {
      history.add(steps.col(newest), changes.col(newest));
      Matrix h =
          identity * steps.col(newest).dot(changes.col(newest)) / changes.col(newest).squaredNorm();
      for (Index k = std::max<Index>(0, newest + 1 - capacity); k <= newest; ++k) {
        const double rho = 1 / steps.col(k).dot(changes.col(k));
        const Matrix left = identity - rho * product(steps.col(k), changes.col(k).transpose());
        h = product(product(left, h), left.transpose()) +
            rho * product(steps.col(k), steps.col(k).transpose());
      }
      const Vector v = normal_matrix(size, 1, 3);
      EXPECT_TRUE(is_near(history.times(v), product(h, v), 1e-11));
      EXPECT_TRUE(is_near(history.diagonal(), h.diagonal(), 1e-11));
    }
  }
}

TEST(LineSearch, MeetsTheWolfeConditionsAtAnyScale) {
  for (const double minimum : {1e-6, 0.3, 1.0, 1e5}) {
    const auto probe = [&](double t) {
      const double u = t / minimum - 1;
      return LinePoint{std::hypot(1, u), u / std::hypot(1, u) / minimum};
    };
    const double step = wolfe_search(probe(0), probe).value_or(0);
    EXPECT_LT(probe(step).value, probe(0).value);
    EXPECT_LE(std::abs(probe(step).slope), 0.9 * std::abs(probe(0).slope));
  }
  EXPECT_FALSE(wolfe_search({0, 1}, [](double t) { return LinePoint{t, 1}; }));
}

}  // namespace
}  // namespace cosift::test
