#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/base/random.h"
#include "engine/evaluate/folds.h"
#include "engine/evaluate/metrics.h"

namespace cosift {
namespace {

std::vector<int> random_classes(Index count, int classes, int seed) {
  std::vector<int> labels;
  for (Index i = 0; i < count; ++i) {
    labels.push_back(
        static_cast<int>(RandomTable(seed, Stream::simulated_labels).below(classes, i)));
  }
  return labels;
}

TEST(Folds, AreEvenOverallAndWithinEachClass) {
  for (int seed = 0; seed < 50; ++seed) {
    const int folds = 2 + seed % 9;
    const std::vector<int> labels = random_classes(10 + 3 * seed, 3, seed);
    const std::vector<int> fold_of = stratified_folds(labels, folds, seed, 0);
    std::vector<Indices> sizes(4, Indices(folds));
    for (std::size_t i = 0; i < labels.size(); ++i) {
      ++sizes[labels[i]][fold_of[i]];
      ++sizes[3][fold_of[i]];
    }
    for (const Indices& counts : sizes)
      EXPECT_LE(std::ranges::max(counts) - std::ranges::min(counts), 1);
  }
}

TEST(Folds, FollowTheSeedAndTheRepeatButNotTheClassNames) {
  std::vector<int> labels = random_classes(50, 2, 1);
  const std::vector<int> folds = stratified_folds(labels, 5, 1, 0);
  EXPECT_NE(stratified_folds(labels, 5, 2, 0), folds);
  EXPECT_NE(stratified_folds(labels, 5, 1, 1), folds);
  for (int& label : labels) label = 1 - label;
  EXPECT_EQ(stratified_folds(labels, 5, 1, 0), folds);
}

TEST(Metrics, AucCountsPairsWithTiesAsHalves) {
  for (int seed = 0; seed < 20; ++seed) {
    const std::vector<int> labels = random_classes(40, 2, seed);
    const std::vector<int> levels = random_classes(40, 6, seed + 100);
    double won = 0;
    double pairs = 0;
    for (std::size_t i = 0; i < 40; ++i) {
      for (std::size_t j = 0; j < 40; ++j) {
        if (labels[i] != 1 || labels[j] != 0) continue;
        ++pairs;
        won += levels[i] == levels[j] ? 0.5 : static_cast<double>(levels[i] > levels[j]);
      }
    }
    const std::vector<double> scores(levels.begin(), levels.end());
    EXPECT_EQ(area_under_roc(scores, labels, 1), won / pairs);
    EXPECT_FALSE(area_under_roc(scores, labels, 2));
  }
}

TEST(Metrics, MatchAWorkedCase) {
  ClassTable table{2, {0.9, 0.1, 0.6, 0.4, 0.3, 0.7, 0.2, 0.8}};
  for (double& value : table.values) value = std::log(value);
  const Metrics metrics = classification_metrics(table, std::vector{0, 0, 0, 1});
  EXPECT_DOUBLE_EQ(metrics.at("accuracy"), 0.75);
  EXPECT_DOUBLE_EQ(metrics.at("balanced_accuracy"), 5.0 / 6);
  EXPECT_DOUBLE_EQ(metrics.at("auc"), 1);
  EXPECT_DOUBLE_EQ(metrics.at("log_loss"), -std::log(0.9 * 0.6 * 0.3 * 0.8) / 4);
}

TEST(Metrics, StabilityMatchesWorkedCases) {
  EXPECT_EQ(selection_stability(std::vector<Indices>{{1, 2}, {1, 2}, {1, 2}}, 10), 1);
  EXPECT_DOUBLE_EQ(selection_stability(std::vector<Indices>{{0, 1}, {0, 2}}, 10).value_or(0),
                   0.375);
  EXPECT_FALSE(selection_stability(std::vector<Indices>{{}, {}}, 10));
  EXPECT_FALSE(selection_stability(std::vector<Indices>{{0}, {0}}, 1));
}

}  // namespace
}  // namespace cosift
