#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <latch>

#include "engine/study/cv.h"
#include "engine/study/fit.h"
#include "engine/study/predict.h"
#include "engine/study/select.h"
#include "engine/study/sweep.h"
#include "io/output/task_encoding.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

Cohort cohort_for(const Matrix& x) {
  const Vector labels = noisy_labels(x, 2);
  return {.samples = x.rows(),
          .genes = x.cols(),
          .outcome = {.classes = {"no", "yes"}, .labels = {labels.begin(), labels.end()}}};
}

// Only the root needs the cohort.
Cohort on_root(const Cohort& cohort) {
  return Communicator::world().is_root() ? cohort : Cohort();
}

TEST(Study, CrossValidatesAsFitsOnTheOtherFoldsPredict) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(45, 30, 1);
  const Cohort cohort = cohort_for(x);
  const Cohort given = on_root(cohort);
  const Setting sbl = default_setting("sbl");
  const CvSpec spec{.settings = {sbl}, .folds = {.count = 3}, .permutations = 2};
  const CvResult result = run_cv(spec, Study::in_turn(given, distribute(comm, x)));
  if (!comm.is_root()) return;
  ASSERT_EQ(result.methods.size(), 1);
  const Validation& validation = result.methods[0].validation;
  EXPECT_GT(validation.assessment.intervals.at("auc").low, 0.5);
  EXPECT_EQ(result.methods[0].permutations.value_or(PermutationTest()).p.at("auc"), 1.0 / 3);

  const Samples whole = distribute(Communicator::self(), x);
  for (int fold = 0; fold < 3; ++fold) {
    const Split split = Split::of(validation.repeats[0].fold_of, fold);
    const auto part = [&](const Indices& rows) {
      return Cohort{std::ssize(rows), 30, cohort.outcome.subset(rows)};
    };
    const Fit fit =
        run_fit({sbl}, Study::in_turn(part(split.training), whole.subset(split.training))).fit;
    const PredictResult predicted = run_predict(
        {fit.model}, Study::in_turn(part(split.held_out), whole.subset(split.held_out)));
    EXPECT_TRUE(
        is_near(to_vector(rows_of(validation.repeats[0].predictions, split.held_out).values),
                to_vector(predicted.predictions.values), 1e-7));
  }
}

TEST(Study, TwoFitsRunAtOnceOnOneMatrixWithGaps) {
  Matrix x = normal_matrix(60, 400, 1);
  const Cohort cohort = cohort_for(x);
  for (Index i = 0; i < 60; ++i) x(i, i % 7) = NAN;
  const Samples samples = distribute(Communicator::self(), x);
  const Recipe recipe{.preparation = {.impute = true}};
  // Other rows give the same gaps other means.
  const Indices later = sequence({20, 60});
  const Cohort fewer{40, 400, cohort.outcome.subset(later)};
  const auto weights = [&](bool all_rows, const Control& control) {
    const Study study = all_rows ? Study::in_turn(cohort, samples, control)
                                 : Study::in_turn(fewer, samples.subset(later), control);
    return dense_weights(run_fit({.recipe = recipe}, study).fit, 400);
  };
  // Each waits at its first report until the other is under way too.
  std::latch both(2);
  const auto overlapping = [&](bool all_rows) {
    bool waited = false;
    return weights(all_rows, {Progress([&](double /*share*/) {
                     if (!std::exchange(waited, true)) both.arrive_and_wait();
                   })});
  };
  auto first = std::async(std::launch::async, overlapping, true);
  auto second = std::async(std::launch::async, overlapping, false);
  const Vector of_all = first.get();
  const Vector of_later = second.get();
  EXPECT_TRUE(is_near(of_all, weights(true, {}), 1e-12));
  EXPECT_TRUE(is_near(of_later, weights(false, {}), 1e-12));
  EXPECT_FALSE(is_near(of_all, of_later, 1e-2));
}

TEST(Study, StoppingOneFitLeavesAnotherRunning) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(40, 30, 1);
  const Cohort cohort = cohort_for(x);
  const Samples samples = distribute(comm, x);
  std::atomic<bool> raised = false;
  std::atomic<bool> lowered = false;
  const Progress raise([&](double /*share*/) { raised = comm.rank() == comm.size() - 1; });
  EXPECT_EQ(error_of([&] {
              run_fit({default_setting("sbl")},
                      Study::in_turn(cohort, samples, {raise, {}, StopToken(raised)}));
            }),
            "stopped on request.");
  EXPECT_EQ(error_of([&] {
              run_fit({default_setting("sbl")},
                      Study::in_turn(cohort, samples, {.stop = StopToken(lowered)}));
            }),
            "no error");
}

TEST(Study, ResultsCarryTheirWarnings) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(20, 8, 1);
  Cohort cohort = cohort_for(x);
  cohort.outcome.labels.assign(20, 0);
  cohort.outcome.labels[3] = cohort.outcome.labels[17] = 1;
  const Study study = Study::in_turn(cohort, distribute(comm, x));
  const Names of_fit = run_fit({default_setting("ridge")}, study).warnings;
  const Names of_select = run_select({{default_setting("variance")}}, study).warnings;
  if (!comm.is_root()) return;
  EXPECT_EQ(of_fit, Names{"class 'yes' has only 2 samples: its genes will be unreliable."});
  EXPECT_EQ(of_select, Names{"⟦top⟧ is 50, and there are only 8 genes: all are taken."});
}

TEST(Study, ASweepKeepsAFailedTrialAndChoosesAmongTheOthers) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(30, 12, 1);
  const Cohort cohort = on_root(cohort_for(x));
  const SweepSpec spec{.settings = {default_setting("laplacian")},
                       .axes = {{"neighbours", Names{"500", "3"}}, {"top", LogRange{2, 8, 3}}},
                       .folds = {.count = 2},
                       .inner_folds = 2,
                       .classify = true};
  const SweepResult result = run_sweep(spec, Study::in_turn(cohort, distribute(comm, x)));
  if (!comm.is_root()) return;
  ASSERT_EQ(result.grid.trials.size(), 6);
  EXPECT_EQ(result.grid.trials[4].describe(result.grid.axes), "laplacian at neighbours=3, top=4");
  for (Index t = 0; t < 6; ++t) {
    EXPECT_EQ(result.grid.trials[t].failure.empty(), t >= 3);
    EXPECT_EQ(result.outcomes[t].metrics.contains("auc"), t >= 3);
  }
  for (const Index chosen : std::get<NestedEstimate>(result.estimate).chosen) EXPECT_GE(chosen, 3);
  EXPECT_GE(result.best, 3);
}

TEST(Study, RefusesOnAllRanksWhatOnlyTheRootCanSee) {
  const Matrix x = normal_matrix(12, 5, 1);
  const Samples samples = distribute(Communicator::world(), x);
  const auto refusal = [&](const CvSpec& spec, const std::function<void(Cohort&)>& spoil) {
    Cohort cohort = cohort_for(x);
    spoil(cohort);
    return error_of([&] { run_cv(spec, Study::in_turn(on_root(cohort), samples)); });
  };
  const auto expect = [](const std::string& message, const char* words) {
    EXPECT_NE(message.find(words), std::string::npos) << message;
  };
  const auto nothing = [](Cohort& /*cohort*/) {};
  expect(refusal({.folds = {.count = 13}}, nothing), "Set ⟦folds⟧ to 12");
  expect(refusal({.folds = {.repeats = 0}}, nothing), "⟦repeats⟧ must be");
  expect(refusal({.permutations = -1}, nothing), "⟦permutations⟧ must be");
  expect(refusal({.panel_sizes = {3, 2}}, nothing), "must rise");
  expect(refusal({.settings = {}}, nothing), "no method");
  expect(refusal({}, [](Cohort& c) { c.outcome.labels[0] = 2; }), "labels must be");
  expect(refusal({}, [](Cohort& c) { c.outcome.groups = {1, 2}; }), "2 values for 12 samples");
  expect(refusal({}, [](Cohort& c) { c.outcome.weights.assign(12, -1); }), "cannot be negative");
  expect(refusal({}, [](Cohort& c) { c.outcome.weights.assign(12, NAN); }), "has nan for sample");
  expect(refusal({}, [](Cohort& c) { c.genes = 0; }), "no genes");
  expect(refusal({}, [](Cohort& c) { c.outcome.labels.assign(12, 0), c.outcome.labels[5] = 1; }),
         "only one sample");
  expect(refusal({}, [](Cohort& c) { c.outcome.labels.resize(c.samples = 11); }), "12 rows for 11");
}

TEST(TaskEncoding, HoldsEveryKindOfValueExactly) {
  const Fit fit{{3, {{2, 0.1, {{7, 1e-300, -0.3, NAN, 1.0 / 3}}, {0.7}, {0.9, -0.2}}}}, false, {7}};
  const FoldResult fold{fit, {3, {-0.1, -INFINITY, -2.5}}, {4}};
  const Selection selection{{{1, 0}, {0.2, 0.3}, true, {{"objective", {2, 1}}}}, {-1}, {5}, {{}}};
  for (const TaskValue& value :
       std::vector<TaskValue>{{},
                              fit,
                              fold,
                              Metrics{{"auc", 0.1}},
                              NestedFold{fold, {{"a", 1}}},
                              ScoredTrial{{{"nmi", 0.3}}, false, {4}, {0.1}},
                              selection}) {
    const TaskResult back = decode(encode({value, "why"}));
    EXPECT_EQ(back.value.index(), value.index());
    EXPECT_EQ(encode(back), encode({value, "why"}));
  }
  const FoldResult back = decode(encode({fold})).take<FoldResult>();
  EXPECT_EQ(back.held_out.values, fold.held_out.values);
  const LinearPredictor& part = back.fit.model.parts.at(0);
  EXPECT_EQ(part.terms.at(0).mean, 1.0 / 3);
  EXPECT_TRUE(std::isnan(part.terms[0].std_error));
  EXPECT_EQ(part.calibration.offset, -0.2);
}

}  // namespace
}  // namespace cosift::test
