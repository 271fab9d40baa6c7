#include <string>

#include "engine/base/error.h"
#include "engine/solvers/solve_plan.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

using Solver = Route::Solver;
using Curvature = Route::Curvature;

constexpr Storage floats{.gains_by_single = true};
constexpr Route after_large{.began_large = true};

std::string words_of(const SolvePlan& plan) {
  const Names curvatures{"automatic", "exact", "estimate", "history"};
  return fmt::format("{} {} {:.0e} {}{}{}{}", plan.solver == Solver::newton ? "newton" : "lbfgs",
                     curvatures[static_cast<int>(plan.curvature)], plan.tolerance,
                     plan.form == HessianForm::dual ? "dual" : "primal",
                     plan.passes == Precision::single ? " steps" : "",
                     plan.gram == Precision::single ? " single-gram" : "",
                     plan.preconditioner == Preconditioning::subsample ? " subsample" : "") +
         (plan.head_start > 0 ? fmt::format(" after-{}", plan.head_start) : "");
}

TEST(SolvePlan, ChangesAtEachThreshold) {
  struct Row {
    const char* plan;
    Sizes sizes;
    Purpose purpose;
    Route route = {};
    Start start = Start::zero;
    Storage storage = floats;
  };
  using enum Purpose;
  // clang-format off
  const std::vector<Row> table{
      // The smaller form.
      {"newton exact 1e-08 primal", {100, 100}, result},
      {"newton exact 1e-08 dual", {100, 101}, result},
      // The largest automatic factor, in either form.
      {"newton exact 1e-08 dual single-gram", {1024, 5000}, iteration},
      {"lbfgs estimate 1e-03 dual steps single-gram", {1025, 5000}, iteration},
      {"newton exact 1e-08 primal", {2000, 1024}, iteration},
      {"lbfgs estimate 1e-03 primal steps", {2000, 1025}, iteration},
      // The purpose.
      {"newton exact 1e-05 primal", {2000, 1024}, check},
      {"lbfgs estimate 1e-03 primal steps", {2000, 1025}, check},
      {"lbfgs estimate 1e-08 primal", {2000, 1025}, result},
      // The dual form's precision.
      {"newton exact 1e-08 dual", {256, 5000}, iteration},
      {"newton exact 1e-08 dual single-gram", {257, 5000}, iteration},
      // What the caller asks for.
      {"lbfgs exact 1e-08 primal", {100, 10}, iteration, {Solver::lbfgs}},
      {"lbfgs exact 1e-08 primal", {2000, 1025}, iteration, {.curvature = Curvature::exact}},
      {"lbfgs history 1e-03 primal", {2000, 1025}, iteration, {.curvature = Curvature::lbfgs}},
      {"newton estimate 1e-08 primal", {9000, 4096}, result, {Solver::newton}},
      // Later rounds of a large fit.
      {"newton exact 1e-08 primal", {2000, 128}, iteration, after_large},
      {"newton exact 1e-03 primal steps single-gram", {2000, 129}, iteration, after_large},
      {"newton exact 1e-08 primal", {2000, 129}, result, after_large},
      {"newton exact 1e-03 primal steps single-gram after-64", {9000, 512}, iteration, after_large},
      {"newton estimate 1e-03 primal steps single-gram after-64", {8209, 513}, iteration, after_large},
      {"newton exact 1e-03 primal steps single-gram after-64", {8208, 513}, iteration, after_large},
      // The head start.
      {"newton exact 1e-08 primal after-20", {641, 160}, result},
      {"newton exact 1e-08 primal", {640, 160}, result},
      {"newton exact 1e-08 primal", {641, 159}, result},
      {"newton exact 1e-08 primal", {641, 160}, result, {}, Start::nearby_with_gram},
      {"newton exact 1e-08 primal", {641, 160}, result, {Solver::newton}},
      // The subsample.
      {"newton exact 1e-03 primal steps single-gram subsample", {8256, 129}, check, after_large, Start::nearby},
      {"newton exact 1e-03 primal steps single-gram", {8255, 129}, check, after_large, Start::nearby},
      {"lbfgs estimate 1e-03 primal steps subsample", {500'000, 2000}, check, {}, Start::nearby},
      {"lbfgs estimate 1e-03 primal steps", {499'999, 2000}, check, {}, Start::nearby},
      {"lbfgs estimate 1e-03 primal steps", {500'000, 2000}, check},
      // The storage.
      {"lbfgs estimate 1e-03 primal", {500'000, 2000}, check, {}, Start::nearby, {}},
      {"lbfgs estimate 1e-03 primal", {2000, 1025}, check, {}, Start::zero, {true, true}},
      {"lbfgs estimate 1e-03 primal steps", {2000, 1025}, check, {}, Start::zero, {true, false, 0.99e9}},
      {"lbfgs estimate 1e-03 primal", {2000, 1025}, check, {}, Start::zero, {true, false, 1e9}},
  };
  // clang-format on
  for (const Row& row : table) {
    EXPECT_EQ(words_of(SolvePlan::of(row.sizes, row.storage, row.purpose, row.route, row.start)),
              row.plan)
        << row.sizes.samples << " x " << row.sizes.columns;
  }
}

TEST(SolvePlan, ARoughSolveHasAShortHistory) {
  for (const Purpose purpose : {Purpose::iteration, Purpose::check})
    EXPECT_EQ(SolvePlan::of({5000, 20'000}, floats, purpose).history, 20);
}

TEST(SolvePlan, OnlyLargeProblemsOnManyOfTheColumnsSharePasses) {
  const Sizes whole{5000, 20'000};
  EXPECT_TRUE(repays_shared_passes({5000, 5001}, whole));
  EXPECT_FALSE(repays_shared_passes({5000, 5000}, whole));
  EXPECT_EQ(batch_size(whole, 4e8, 1), 8);
  EXPECT_EQ(batch_size(whole, 4e9, 1), 16);
  EXPECT_EQ(batch_size({1000, 20'000}, 4e9, 1), 1);
}

TEST(SolvePlan, RefusesAForcedFactorThatIsTooLarge) {
  for (const Route route : {Route{Solver::newton}, Route{.curvature = Curvature::exact}}) {
    EXPECT_NO_THROW(SolvePlan::of({4096, 9000}, floats, Purpose::result, route));
    EXPECT_THROW(SolvePlan::of({4097, 9000}, floats, Purpose::result, route), Error);
  }
}

TEST(SolvePlan, TheOtherChoicesChangeAtTheirThresholds) {
  struct Row {
    bool (*choice)(Sizes);
    Sizes yes;
    Sizes no;
  };
  for (const Row& row :
       {Row{repays_common_factors, {4096, 257, 1}, {4095, 257, 1}},
        {repays_common_factors, {4096, 257, 1}, {4096, 257, 2}},
        {wants_exact_hessian, {9000, 96}, {9000, 97}},
        {wants_exact_hessian, {799, 100}, {800, 100}},
        {wants_exact_hessian, {100, 1024}, {100, 1025}},
        {[](Sizes sizes) { return repays_refactoring(sizes, 3); }, {999, 95}, {999, 96}},
        {projects_in_dual_form, {1024, 9000}, {1025, 9000}},
        {projects_in_dual_form, {99, 100}, {100, 100}}}) {
    EXPECT_TRUE(row.choice(row.yes)) << row.yes.samples << " x " << row.yes.columns;
    EXPECT_FALSE(row.choice(row.no)) << row.no.samples << " x " << row.no.columns;
  }
  EXPECT_TRUE(allows_single_dual(16));
  EXPECT_FALSE(allows_single_dual(17));
  EXPECT_TRUE(needs_double_check(16));
  EXPECT_FALSE(needs_double_check(15));
}

}  // namespace
}  // namespace cosift::test
