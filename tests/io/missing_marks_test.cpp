#include "io/cohort/missing_marks.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "drivers/run/wording.h"

namespace cosift {
namespace {

// Whether the first value is missing.
bool is_gap(const Names& values, const MissingMarks& marks = {}, const std::string& name = "c") {
  return marks.known_values(Annotation::of(name, values))[0].empty();
}

std::pair<Names, Names> remarks(const Names& values, const MissingMarks& marks = {}) {
  std::pair<Names, Names> said;
  marks.explain(Annotation::of("c", values), said.first, said.second);
  return said;
}

TEST(MissingMarks, TheRepositoriesMarksAreMissingAmongWordsAndNumbers) {
  for (const char* mark : {"NA",
                           " n/a\u00A0",
                           "<NA>",
                           "NaT",
                           "#DIV/0!",
                           "NULL",
                           "null",
                           "?",
                           ".",
                           "--",
                           "'--",
                           "-666",
                           "-666.0",
                           "-999",
                           "[Not Evaluated]",
                           "[Completed]",
                           "[unknown]",
                           "Not Reported",
                           "not_applicable",
                           "Not Allowed To Collect",
                           "missing: control sample",
                           "_missing"}) {
    EXPECT_TRUE(is_gap({mark, "tumour", "normal"})) << mark;
    EXPECT_TRUE(is_gap({mark, "-1.5", "61"})) << mark;
  }
}

TEST(MissingMarks, ValuesThatResembleThemAreNot) {
  for (const char* value : {"None", "-", "Na", "NAT", "Completed", "[treated]", "not treated",
                            "unknown primary", "missense", "666", "-66", "0", "nullizygous"})
    EXPECT_FALSE(is_gap({value, "tumour", "normal"})) << value;
}

TEST(MissingMarks, TheRestOfTheColumnSettlesADoubt) {
  for (const Names& values : std::vector<Names>{{"null", "WT", "het"},
                                                {"Null", "+/+", "+/-"},
                                                {"null", "wild-type", "rescued"},
                                                {"null", "control", "NA"},
                                                {"--", "++", "+-"},
                                                {"-666", "-120", "30"}})
    EXPECT_FALSE(is_gap(values)) << values[1];
  EXPECT_FALSE(is_gap({"null", "a", "b"}, {}, "Trp53 genotype"));
  EXPECT_TRUE(is_gap({"null", "1"}));
  EXPECT_TRUE(is_gap({"Na", "1", "2"}));
  EXPECT_TRUE(is_gap({"-666", "-999", "40"}));
}

TEST(MissingMarks, ANumberFarFromAllOthersIsACode) {
  const Names ages{"35", "41", "44", "52", "58", "61", "64", "67", "73", "85"};
  for (const char* code : {"999", "9999.0", "-9", "-1", "-2147483648", "888", "5000"})
    EXPECT_TRUE(is_gap(concatenated({code, code}, ages))) << code;
  EXPECT_TRUE(is_gap(concatenated({"999"}, ages)));
  EXPECT_TRUE(is_gap(concatenated({"998", "999", "-9"}, ages)));
  EXPECT_TRUE(is_gap({"9", "9", "0", "1"}));
  EXPECT_TRUE(is_gap({"99", "99", "1", "2", "3", "4"}));

  for (const char* value : {"99", "0", "120"})
    EXPECT_FALSE(is_gap(concatenated({value, value}, ages))) << value;
  for (const Names& values : std::vector<Names>{{"5000", "35", "41", "44", "52", "58"},
                                                {"1000", "1000", "0", "1", "10", "100"},
                                                {"-1", "-1", "0", "1", "2", "3", "4"},
                                                {"999", "999", "12", "340", "810"},
                                                {"999", "999", "990", "991"},
                                                {"99", "99", "1", "2", "X"},
                                                {"9", "9", "0", "1", "2"}})
    EXPECT_FALSE(is_gap(values)) << values[0] << ' ' << values[2];
}

TEST(MissingMarks, TheUserOverridesBothWays) {
  EXPECT_TRUE(is_gap({"Equivocal", "a", "b"}, {.added = {"equivocal"}}));
  EXPECT_TRUE(is_gap({"99.0", "1"}, {.added = {"99"}}));
  EXPECT_TRUE(is_gap({"null", "WT", "het"}, {.added = {"null"}}));
  EXPECT_FALSE(is_gap({"NA", "EU"}, {.kept = {"NA"}}));
  EXPECT_FALSE(is_gap({"Unknown", "a"}, {.kept = {"unknown"}}));
  EXPECT_TRUE(is_gap({"NA", "Na", "K"}, {.kept = {"Na"}}));
}

TEST(MissingMarks, EveryMarkIsNamedAndAGuessIsAWarning) {
  EXPECT_EQ(remarks({"a", "", "b"}), std::pair(Names(), Names()));
  EXPECT_EQ(remarks({"a", "NA", "NA", "x"}, {.added = {"x"}}),
            std::pair(Names{"In column 'c', took 'NA' (2), 'x' (1) as missing."}, Names()));
  EXPECT_NE(remarks({"a", "unknown"}).second.at(0).find("'unknown' (1)"), std::string::npos);
  EXPECT_NE(in_command_words(remarks({"WT", "null"}).second.at(0)).find("--missing null"),
            std::string::npos);
  EXPECT_EQ(remarks({"WT", "null"}, {.kept = {"null"}}), std::pair(Names(), Names()));
}

}  // namespace
}  // namespace cosift
