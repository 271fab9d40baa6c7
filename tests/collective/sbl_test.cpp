#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/folds.h"
#include "engine/methods/catalogue.h"
#include "engine/simulate/simulation.h"
#include "engine/study/cross_validation.h"
#include "engine/study/panel.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

Fit fit_sbl(const Matrix& x, const Vector& labels,
            const Communicator& comm = Communicator::world()) {
  return fit_model(training_set(comm, x, labels), default_setting("sbl"));
}

Vector halves(Index rows) {
  return (Array::LinSpaced(rows, -1, 1) > 0).cast<double>();
}

TEST(Sbl, IsTheSameOnOneRankAndOnAll) {
  for (const auto& [rows, columns] : {std::pair{3, 6}, {40, 300}, {200, 30}}) {
    const Matrix x = normal_matrix(rows, columns, 1);
    const Vector labels = rows == 3 ? halves(3) : noisy_labels(x, 2);
    const Fit alone = fit_sbl(x, labels, Communicator::self());
    const Fit together = fit_sbl(x, labels);
    EXPECT_TRUE(together.converged);
    EXPECT_EQ(together.model.features(), alone.model.features());
    EXPECT_TRUE(is_near(dense_weights(together, columns), dense_weights(alone, columns), 1e-7));
  }
}

TEST(Sbl, SolversAgree) {
  const Matrix x = normal_matrix(50, 120, 1);
  const TrainingSet training = training_set(Communicator::world(), x, noisy_labels(x, 2));
  for (const char* method : {"sbl", "sbl-plain"}) {
    Setting setting = default_setting(method);
    const Fit newton = fit_model(training, setting);
    setting.params.set("solver", "lbfgs");
    const Fit lbfgs = fit_model(training, setting);
    EXPECT_EQ(lbfgs.model.features(), newton.model.features());
    EXPECT_TRUE(is_near(dense_weights(lbfgs, 120), dense_weights(newton, 120), 1e-5));
  }
}

TEST(Sbl, KeepsEveryCopyOfAGeneWithEqualWeights) {
  for (const Index copies : {2, 10}) {
    Matrix x = normal_matrix(120, 60, 1);
    const Vector labels = noisy_labels(x, 2);
    x.rightCols(copies - 1) = x.col(0).replicate(1, copies - 1);
    const Vector weights = dense_weights(fit_sbl(x, labels), 60);
    EXPECT_GT(weights[0], 0);
    EXPECT_TRUE(is_near(weights.segment(61 - copies, copies - 1),
                        Vector::Constant(copies - 1, weights[0]), 1e-9));
  }
}

TEST(Sbl, KeepsAGeneThatAloneSeparatesTheClasses) {
  for (const auto& [rows, columns] : {std::pair{20, 1}, {30, 400}, {600, 20}}) {
    Matrix x = normal_matrix(rows, columns, 1);
    x.col(0) += 2000 * halves(rows);
    const Fit fit = fit_sbl(x, halves(rows));
    EXPECT_TRUE(fit.converged);
    EXPECT_TRUE(dense_weights(fit, columns).allFinite());
    EXPECT_GT(dense_weights(fit, columns)[0], 0);
  }
}

TEST(Sbl, WithNoVaryingGeneIsTheIntercept) {
  Vector labels = Vector::Zero(400);
  labels.head(100).setOnes();
  const Fit fit = fit_sbl(Matrix::Constant(400, 3, 0.7), labels);
  EXPECT_TRUE(fit.model.features().empty());
  EXPECT_NEAR(fit.model.parts[0].intercept, std::log(1.0 / 3), 1e-3);
}

TEST(Sbl, DoesNotDependOnTheUnitsOfAGene) {
  const Matrix x = normal_matrix(80, 20, 1);
  Matrix rescaled = x;
  rescaled.col(0).array() += 1e6;
  rescaled.col(1) *= 1e-8;
  const Vector labels = noisy_labels(x, 2);
  Vector weights = dense_weights(fit_sbl(rescaled, labels), 20);
  weights[1] *= 1e-8;
  EXPECT_TRUE(is_near(weights.head(20), dense_weights(fit_sbl(x, labels), 20).head(20), 1e-7));
}

TrainingSet simulated(const Simulation& simulation, Range samples) {
  RowMajorMatrix x(samples.size(), std::ssize(simulation.true_weights));
  Vector labels(samples.size());
  for (Index i = 0; i < x.rows(); ++i) {
    labels[i] = simulation.draw(samples.begin + i, entries(x).subspan(i * x.cols(), x.cols()));
  }
  return training_set(Communicator::self(), x, labels);
}

TEST(Panel, FindsTheEightGenesOfThePairsDesign) {
  const auto comm = Communicator::world();
  const SimulationDesign& design = find_simulation_design("pairs");
  const Indices sizes = sequence({1, 16});
  Index right = 0;
  for (const Index seed : sequence(comm.share_of(10))) {
    const TrainingSet data = simulated(design.make(50, Params(design.params), seed + 1), {0, 500});
    Repeat repeat{stratified_folds(data.outcome.labels, 10, 1, 0), {}};
    for (int fold = 0; fold < 10; ++fold)
      repeat.folds.push_back(
          run_fold(data, Split::of(repeat.fold_of, fold), default_setting("sbl"), {}, sizes));
    right += choose_panel({&repeat, 1}, sizes).chosen.size == 8 ? 1 : 0;
  }
  EXPECT_GE(comm.sum(right), 9);
}

// The figures of an independent dense implementation, over 20 data sets of its own.
TEST(Sbl, RecoversThePairsDesign) {
  struct Expected {
    const char* method;
    const char* noise;
    double accuracy, missed, spurious;
  };
  const auto comm = Communicator::world();
  const SimulationDesign& design = find_simulation_design("pairs");
  for (const Expected& expected : {Expected{"sbl", "0", .992, 0, .004},
                                   {"sbl", "0.1", .991, 0, .007},
                                   {"sbl", "0.5", .982, 0, .007},
                                   {"sbl", "1", .968, .02, .006},
                                   {"sbl-plain", "0", .988, .05, .04},
                                   {"sbl-plain", "0.1", .988, .03, .04},
                                   {"sbl-plain", "0.5", .979, .05, .08},
                                   {"sbl-plain", "1", .964, .11, .15}}) {
    Vector totals = Vector::Zero(3);
    for (const Index seed : sequence(comm.share_of(20))) {
      const Simulation simulation =
          design.make(50, Params(design.params).set("noise", expected.noise), seed + 1);
      const Fit fit = fit_model(simulated(simulation, {0, 500}), default_setting(expected.method));
      const TrainingSet fresh = simulated(simulation, {500, 2500});
      const Indices chosen = fit.model.features();
      const auto found =
          static_cast<double>(std::ranges::count_if(chosen, [](Index j) { return j < 8; }));
      totals[0] +=
          classification_scores(predictions(fit.model, fresh.samples), fresh.outcome.labels, 1)
              .metrics.at("accuracy");
      totals[1] += 1 - found / 8;
      totals[2] += (static_cast<double>(chosen.size()) - found) / 42;
    }
    comm.sum(entries(totals));
    SCOPED_TRACE(testing::Message() << expected.method << " at noise " << expected.noise);
    EXPECT_NEAR(totals[0] / 20, expected.accuracy, 0.01);
    EXPECT_NEAR(totals[1] / 20, expected.missed, 0.03);
    EXPECT_NEAR(totals[2] / 20, expected.spurious, 0.03);
  }
}

}  // namespace
}  // namespace cosift::test
