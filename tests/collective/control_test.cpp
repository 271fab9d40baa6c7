#include <atomic>
#include <cmath>
#include <future>
#include <variant>

#include "engine/evaluate/clustering.h"
#include "engine/methods/catalogue.h"
#include "engine/models/pipeline.h"
#include "engine/solvers/conjugate_gradient.h"
#include "engine/solvers/elastic_net_path.h"
#include "engine/solvers/newton.h"
#include "engine/solvers/ridge_search.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

constexpr const char* stopped = "stopped on request.";

bool is_last(const Communicator& comm) {
  return comm.rank() == comm.size() - 1;
}

TEST(Stopping, AFlagOnOneRankStopsEveryMethodOnAll) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(30, 70, 1);
  const TrainingSet data = training_set(comm, x, noisy_labels(x, 2));
  for (const Method& method : all_methods()) {
    const Setting setting = default_setting(method.name);
    std::atomic<bool> flag = is_last(comm);
    const StopToken stop(flag);
    EXPECT_EQ(error_of([&] { fit_model(data, setting, {}, {.stop = stop}); }), stopped);
    if (const auto* fit = std::get_if<Classifier>(&method.run)) {
      EXPECT_EQ(error_of([&] { (*fit)(data, setting.params, {.stop = stop}); }), stopped);
    }

    // Once under way, a method must not get as far as its end.
    flag = false;
    double first = NAN;
    double last = 0;
    const Progress raise([&](double share) {
      last = share;
      if (std::isnan(first)) first = share;
      flag = is_last(comm);
    });
    const std::string error = error_of([&] { fit_model(data, setting, {}, {raise, {}, stop}); });
    if (!(first < 1)) continue;
    EXPECT_EQ(error, stopped) << method.name;
    EXPECT_LT(last, 1) << method.name;
  }
}

TEST(Stopping, EverySolverLooksAtTheFlag) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(30, 70, 1);
  const TrainingSet data = training_set(comm, x, noisy_labels(x, 2));
  const RidgeProblem problem{Design::standardised_with_intercept(data.samples),
                             logistic_family(comm, noisy_labels(x, 2)), Vector::Ones(71)};
  std::atomic<bool> flag = is_last(comm);
  const StopToken stop(flag);
  RidgePoint point(problem, Vector::Zero(71));
  Hessian hessian(problem, HessianForm::dual);
  const Operator identity = [](const Matrix& v) { return v; };
  const Vector ones = Vector::Ones(99);
  Matrix solution = 0 * ones;
  for (const auto& work : std::vector<std::function<void()>>{
           [&] { minimise_newton(point, hessian, 1e-8, stop); },
           [&] {
             RidgeSearch search(point, SolvePlan::of(problem.sizes(), {}, Purpose::result));
             RidgeSearch::run(problem.design, {&search, 1}, {.stop = stop});
           },
           [&] { ElasticNetPath(problem, 1, stop).move_to(0.01, 1e-3); },
           [&] { conjugate_gradient(comm, identity, ones, ones, solution, 1e-8, stop); },
           [&] { largest_eigenpairs(comm, identity, 99, 2, stop); },
           [&] { score_clustering(data, {0, 1}, stop); },
           [&] { cluster_samples(data.samples, 2, 1, stop); }})
    EXPECT_EQ(error_of(work), stopped);
}

TEST(Threads, TwoFitsImputeFromOneMatrixAndLeaveItsGaps) {
  const auto self = Communicator::self();
  Matrix x = normal_matrix(120, 200, 1);
  const Vector labels = noisy_labels(x, 2);
  x = (normal_matrix(120, 200, 3).array() > 1.5).select(NAN, x);
  for (const auto store : {distribute<double>, distribute_sparse}) {
    TrainingSet data = training_set(self, x, labels);
    data.samples = store(self, x);
    const auto weights_on = [&](Range rows) {
      return dense_weights(
          fit_model(data.subset(sequence(rows)), default_setting("sbl"), {{.impute = true}}), 200);
    };
    const auto expected_on = [&](Range rows) {
      Matrix filled = x.middleRows(rows.begin, rows.size());
      for (auto column : filled.colwise()) {
        const Eigen::ArrayX<bool> gaps = column.array().isNaN();
        const double mean = gaps.select(0, column).sum() / real((!gaps).count());
        column = gaps.select(mean, column);
      }
      return dense_weights(
          fit_model(training_set(self, filled, labels.segment(rows.begin, rows.size())),
                    default_setting("sbl")),
          200);
    };
    auto other = std::async(std::launch::async, weights_on, Range{30, 120});
    const Vector mine = weights_on({0, 90});
    EXPECT_TRUE(is_near(other.get(), expected_on({30, 120}), 1e-7));
    EXPECT_TRUE(is_near(mine, expected_on({0, 90}), 1e-7));
    const Samples filled = prepared(data.samples, {.impute = true});
    EXPECT_EQ(to_vector(data.samples.matrix.values<double>()).array().isNaN().count(),
              x.array().isNaN().count());
  }
}

}  // namespace
}  // namespace cosift::test
