#include <gtest/gtest.h>

#include <map>

#include "engine/evaluate/feature_tally.h"
#include "engine/study/cv.h"
#include "engine/study/kept_results.h"
#include "engine/study/select.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

std::optional<double> stability_of(const std::vector<Indices>& selections, Index features) {
  FeatureTally tally;
  for (const Indices& selection : selections) {
    LinearPredictor part;
    for (const Index feature : selection) part.terms.push_back({feature});
    tally.add({2, {part}});
  }
  return tally.stability(features);
}

TEST(FeatureTally, StabilityMatchesWorkedCases) {
  EXPECT_EQ(stability_of({{1, 2}, {1, 2}, {1, 2}}, 10), 1);
  EXPECT_DOUBLE_EQ(stability_of({{0, 1}, {0, 2}}, 10).value_or(0), 0.375);
  EXPECT_FALSE(stability_of({Indices(), Indices()}, 10));
  EXPECT_FALSE(stability_of({Indices{0}, Indices{0}}, 1));
}

TEST(FeatureTally, GivesAFeatureToTheClassOfItsLargestWeight) {
  FeatureTally tally;
  tally.add({3, {{0, 0, {{1, -1, -1}}}, {1, 0, {{1, -2, -2}}}, {2, 0, {{1, 2, 2}}}}});
  tally.add({3, {{0, 0, {{7, 5, 5}, {1, -1, -1}}}, {1, 0, {{1, -2, -2}}}, {2, 0, {{1, 4, 4}}}}});
  const std::vector<FeatureUse> uses = tally.uses();
  EXPECT_EQ(each(uses, &FeatureUse::feature), (Indices{1, 7}));
  EXPECT_EQ(each(uses, &FeatureUse::frequency), (std::vector{1.0, 0.5}));
  EXPECT_EQ(each(uses, &FeatureUse::mean_weight), (std::vector{3.0, 5.0}));
  EXPECT_EQ(each(uses, &FeatureUse::mean_std_weight), (std::vector{3.0, 2.5}));
  EXPECT_EQ(each(uses, &FeatureUse::target), (std::vector{2, 0}));
  const std::vector pulls(uses[0].pulls.begin(), uses[0].pulls.end());
  EXPECT_EQ(each(pulls, &FeatureUse::Pull::sign), (std::vector{1, -1, 0, 0, 0}));
  EXPECT_EQ(pulls[1].target, 1);
  EXPECT_EQ(tally.mean_selected(), 1.5);
}

TEST(Study, RunsATaskAgainOnlyIfItsResultWasTooLargeToKeep) {
  const auto comm = Communicator::world();
  const Cohort cohort;
  Indices runs(2);
  std::vector<Task> tasks;
  for (const Index k : {0, 1}) {
    tasks.push_back({std::to_string(k), [&runs, k](const Control& /*control*/) {
                       ++runs[k];
                       return Fit{.model = {}, .order = Indices(KeptResults::allowance / 8, k)};
                     }});
  }
  const TaskResults results =
      Study::in_turn(cohort, distribute(comm, normal_matrix(4, 2, 1))).run_tasks(tasks);
  Indices seen;
  for (const Indices& wanted : {Indices{0, 1}, Indices{1, 0}}) {
    results(wanted, [&](Index /*position*/, const TaskResult& result) {
      seen.push_back(std::get<Fit>(result.value).order[0]);
    });
  }
  EXPECT_EQ(seen, (comm.is_root() ? Indices{0, 1, 1, 0} : Indices()));
  EXPECT_EQ(runs, (Indices{1, 2}));
}

// A search of every fold for each group would take hours.
TEST(Folds, LeaveOutEachOfVeryManyGroups) {
  constexpr int groups = 200'000;
  std::vector<int> group_of;
  std::vector<int> labels;
  for (int i = 0; i < 2 * groups; ++i) {
    group_of.push_back(i / 2);
    labels.push_back(i % 3);
  }
  const std::vector<int> fold_of = stratified_folds(labels, groups, 1, 0, group_of);
  EXPECT_TRUE(members_of(fold_of) == members_of(group_of));
}

TEST(Study, RefusesMoreClassesThanTheLimit) {
  const auto cohort_of = [](Index classes) {
    Cohort cohort{.samples = 2 * classes, .genes = 3, .outcome = {.classes = Names(classes, "c")}};
    for (int i = 0; i < cohort.samples; ++i) cohort.outcome.labels.push_back(i / 2);
    return cohort;
  };
  EXPECT_NO_THROW(plan_of(CvSpec(), cohort_of(most_classes)));
  EXPECT_THROW(plan_of(CvSpec(), cohort_of(most_classes + 1)), Error);
  EXPECT_THROW(plan_of(SelectSpec(), cohort_of(most_classes + 1)), Error);
}

}  // namespace
}  // namespace cosift::test
