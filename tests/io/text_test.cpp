#include <gtest/gtest.h>

#include "io/output/text_file.h"
#include "io/source/labels.h"

namespace cosift {
namespace {

TEST(Tsv, TextStaysText) {
  EXPECT_EQ(tsv_field("TP53"), "TP53");
  EXPECT_EQ(tsv_field("-1"), "-1");
  EXPECT_EQ(tsv_field("=1+1"), "'=1+1");
  EXPECT_EQ(tsv_field(" @SUM(A1)"), "' @SUM(A1)");
  EXPECT_EQ(tsv_field("-1+2"), "'-1+2");
  EXPECT_EQ(tsv_field("a\"b"), "\"a\"\"b\"");
  EXPECT_EQ(tsv_field("=a\tb"), "\"'=a\tb\"");
}

TEST(Labels, SortByValueOnlyIfAllAreNumbers) {
  EXPECT_EQ(Labels::from_values({"10", "9", "-1"}).classes, (Names{"-1", "9", "10"}));
  EXPECT_EQ(Labels::from_values({"10", "9", "x"}).classes, (Names{"10", "9", "x"}));
  EXPECT_EQ(Labels::from_values({"b", "", "a"}).codes, (std::vector{1, Labels::none, 0}));
}

TEST(Labels, AClassIsFoundInAnotherSpellingUnlessThatIsAmbiguous) {
  EXPECT_EQ(find_class({"FALSE", "TRUE"}, "True"), 1);
  EXPECT_EQ(find_class({"0", "1"}, "1.0"), 1);
  EXPECT_EQ(find_class({"AML", "aml"}, "aml"), 1);
  EXPECT_FALSE(find_class({"AML", "aml"}, "Aml"));
}

}  // namespace
}  // namespace cosift
