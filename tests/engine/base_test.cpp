#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/base/params.h"
#include "engine/base/progress.h"
#include "engine/base/random.h"
#include "engine/base/ranking.h"
#include "engine/base/wording.h"

namespace cosift {
namespace {

TEST(Text, NumbersRoundTrip) {
  std::vector<double> values(1000);
  RandomTable(1, Stream::folds).normals(0, values);
  for (const double value : values) {
    const double wide = value * std::exp(100 * value);
    EXPECT_EQ(parse_number(number_text(wide)), wide);
  }
}

TEST(Text, OnlyWholeFiniteNumbersParse) {
  EXPECT_EQ(parse_number("+1.5e2"), 150);
  for (const char* text : {"", "1x", "nan", "inf", "+-1", "1,5", "1e999"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
}

TEST(Text, SuggestsOnlyNearNames) {
  const Names known{"label", "folds", "iterations"};
  EXPECT_EQ(did_you_mean("lable", known), " Did you mean 'label'?");
  EXPECT_EQ(did_you_mean("ITER", known), " Did you mean 'iterations'?");
  EXPECT_EQ(did_you_mean("zebra", known), "");
}

TEST(Params, ChecksValuesAgainstTheirDomain) {
  Params params({{"rounds", "3", IntegerRange{1, 10}, ""}, {"share", "0.5", RealRange{0, 1}, ""}});
  EXPECT_EQ(params.integer("rounds"), 3);
  EXPECT_EQ(params.set("rounds", "1e1").integer("rounds"), 10);
  EXPECT_ANY_THROW(params.set("rounds", "2.5"));
  EXPECT_ANY_THROW(params.set("rounds", "11"));
  EXPECT_ANY_THROW(params.set("share", "nan"));
  EXPECT_ANY_THROW(params.set("other", "1"));
}

TEST(Vocabulary, LeavesAValueAsItIs) {
  const Vocabulary words{{}, "--"};
  EXPECT_EQ(words.respell("Add ⟦impute=mean⟧, or ⟦missing='a⟧ ⟦top⟧'⟧."),
            "Add --impute mean, or --missing 'a⟧ ⟦top⟧'.");
  EXPECT_EQ(words.respell("⟦missing='--⟧ ⟦top gene⟧ ⟦top="), "--missing '-- ⟦top gene⟧ ⟦top=");
}

TEST(Vocabulary, RespellsSettingsAndNothingElse) {
  const Vocabulary words{{{"groups", "--group-column"}}, "--"};
  EXPECT_EQ(words.respell("Check ⟦groups⟧ and ⟦inner-folds⟧."),
            "Check --group-column and --inner-folds.");
  EXPECT_EQ(words.respell("'⟦CD4⟧' ⟧ ⟦⟧ ⟦ ⟦top⟧ ⟦"), "'⟦CD4⟧' ⟧ ⟦⟧ ⟦ --top ⟦");
}

TEST(Progress, NestedStepsShareTheWhole) {
  double seen = 0;
  Progress([&](double share) { seen = share; }).step(1, 2).step(1, 4).report(0.5);
  EXPECT_DOUBLE_EQ(seen, 0.5 + 0.125 + 0.0625);
}

TEST(Random, NormalsHaveTheRightMomentsAndDoNotDependOnTheCount) {
  const RandomTable table(7, Stream::simulated_values);
  std::vector<double> many(200'000);
  table.normals(3, many);
  const auto count = static_cast<double>(many.size());
  EXPECT_NEAR(std::reduce(many.begin(), many.end()) / count, 0, 0.01);
  EXPECT_NEAR(std::inner_product(many.begin(), many.end(), many.begin(), 0.0) / count, 1, 0.01);
  std::vector<double> few(7);
  table.normals(3, few);
  EXPECT_TRUE(std::equal(few.begin(), few.end(), many.begin()));
}

TEST(Ranking, RoundingDoesNotOrderTies) {
  const std::vector scores{1.0, 3.0, 3.0 + 1e-14, 2.0, 0.0, 0.0};
  EXPECT_EQ(best_first(scores), (Indices{1, 2, 3, 0, 4, 5}));
  for (Index count = 0; count <= 7; ++count)
    EXPECT_EQ(best_of(scores, count), sorted(first_of(best_first(scores), count)));
}

}  // namespace
}  // namespace cosift
