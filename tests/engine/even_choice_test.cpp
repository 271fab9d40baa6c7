#include "engine/evaluate/even_choice.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace cosift {
namespace {

TEST(EvenChoice, GroupsTakeTurnsAndASmallOneLeavesItsShare) {
  const std::vector<Indices> groups{{1, 2, 3, 4}, {}, {5}, {6, 7, 8}};
  EXPECT_EQ(in_turn(groups, 6), (Indices{1, 5, 6, 2, 7, 3}));
  EXPECT_EQ(in_turn(groups, 100), (Indices{1, 5, 6, 2, 7, 3, 8, 4}));
}

TEST(EvenChoice, ASpreadKeepsBothEnds) {
  EXPECT_EQ(spread_over(101, 5), (Indices{0, 25, 50, 75, 100}));
  EXPECT_EQ(spread_over(3, 5), (Indices{0, 1, 2}));
}

TEST(EvenChoice, ASampleHasEveryLabelInEqualShares) {
  std::vector<int> labels(1000, 0);
  std::fill_n(labels.begin() + 500, 100, 1);
  labels[7] = labels[999] = 2;
  const Indices chosen = even_sample(labels, 42, 1);
  EXPECT_EQ(chosen, distinct(chosen));
  const std::vector<int> drawn = pick(labels, chosen);
  EXPECT_EQ(std::ranges::count(drawn, 0), 20);
  EXPECT_EQ(std::ranges::count(drawn, 1), 20);
  EXPECT_EQ(std::ranges::count(drawn, 2), 2);
}

}  // namespace
}  // namespace cosift
