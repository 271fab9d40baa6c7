#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "engine/base/folds.h"
#include "engine/base/random.h"
#include "engine/evaluate/intervals.h"
#include "engine/evaluate/matching.h"
#include "engine/evaluate/metrics.h"
#include "engine/families/logistic.h"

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
    PredictionTable table{2, {}};
    for (const int level : levels) table.append(std::array{-softplus(level), -softplus(-level)});
    EXPECT_EQ(classification_scores(table, labels, 1).metrics.at("auc"), won / pairs);
    EXPECT_FALSE(classification_scores(table, std::vector<int>(40), 1).metrics.contains("auc"));
  }
}

TEST(Metrics, MatchAWorkedCase) {
  PredictionTable table{2, {0.9, 0.1, 0.6, 0.4, 0.3, 0.7, 0.2, 0.8}};
  for (double& value : table.values) value = std::log(value);
  const Metrics metrics = classification_scores(table, std::vector{0, 0, 0, 1}, 1).metrics;
  EXPECT_DOUBLE_EQ(metrics.at("brier"), (0.01 + 0.16 + 0.49 + 0.04) / 4);
  EXPECT_DOUBLE_EQ(metrics.at("accuracy"), 0.75);
  EXPECT_DOUBLE_EQ(metrics.at("balanced_accuracy"), 5.0 / 6);
  EXPECT_DOUBLE_EQ(metrics.at("auc"), 1);
  EXPECT_DOUBLE_EQ(metrics.at("log_loss"), -std::log(0.9 * 0.6 * 0.3 * 0.8) / 4);
}

TEST(Folds, NeverPartAGroupAndLeaveNoneEmpty) {
  for (int seed = 0; seed < 50; ++seed) {
    const std::vector<int> groups = random_classes(80, 12 + seed, seed + 100);
    const std::vector<int> fold_of =
        stratified_folds(random_classes(80, 3, seed), 2 + seed % 7, seed, 0, groups);
    EXPECT_EQ(std::ssize(distinct(fold_of)), 2 + seed % 7);
    for (const Indices& group : members_of(groups))
      EXPECT_EQ(distinct(pick(fold_of, group)).size(), 1);
  }
}

TEST(Shuffles, MoveTheClassOfAGroupWhole) {
  const std::vector<int> groups = random_classes(90, 20, 1);
  std::vector<int> labels = groups;
  for (int& label : labels) label %= 2;
  const std::vector<int> shuffled = shuffled_labels(labels, groups, 1, 0);
  EXPECT_NE(shuffled, labels);
  for (const Indices& group : members_of(groups))
    EXPECT_EQ(distinct(pick(shuffled, group)).size(), 1);
  EXPECT_EQ(sorted(shuffled_labels(labels, {}, 1, 0)), sorted(labels));
}

TEST(Intervals, CoverTheTruthAsOftenAsTheyClaim) {
  const double true_area = 0.5 * std::erfc(-0.5);  // Of unit normals one apart.
  int covered = 0;
  for (int seed = 0; seed < 400; ++seed) {
    const std::vector<int> labels = random_classes(100, 2, seed);
    std::vector<double> noise(100);
    RandomTable(seed, Stream::simulated_values).normals(0, noise);
    PredictionTable table{2, {}};
    for (std::size_t i = 0; i < 100; ++i)
      table.append(std::array{-softplus(noise[i] + labels[i]), -softplus(-noise[i] - labels[i])});
    const Interval area = intervals_of(classification_scores(table, labels, 1), {}).at("auc");
    covered += area.low <= true_area && true_area <= area.high ? 1 : 0;
  }
  EXPECT_NEAR(covered / 400.0, 0.95, 0.035);
}

TEST(Matching, EqualsEnumeration) {
  for (int seed = 0; seed < 200; ++seed) {
    const Index size = 1 + seed % 6;
    Contingency table;
    for (int row = 0; row < size; ++row)
      table.push_back(converted<double>(random_classes(size, 2 + seed % 20, 10 * seed + row)));
    double best = 0;
    Indices order = sequence(size);
    do {
      double total = 0;
      for (Index row = 0; row < size; ++row) total += table[row][order[row]];
      best = std::max(best, total);
    } while (std::ranges::next_permutation(order).found);
    EXPECT_EQ(best_matching(table), best);
  }
}

TEST(Matching, MutualInformationMatchesWorkedCases) {
  EXPECT_DOUBLE_EQ(normalised_mutual_information({{0, 3}, {5, 0}}), 1);
  EXPECT_NEAR(normalised_mutual_information({{2, 4}, {1, 2}}), 0, 1e-15);
  const double of_classes = -0.75 * std::log(0.75) - 0.25 * std::log(0.25);
  EXPECT_NEAR(normalised_mutual_information({{2, 0}, {1, 1}}),
              2 * (of_classes - std::log(2) / 2) / (of_classes + std::log(2)), 1e-15);
}

}  // namespace
}  // namespace cosift
