#include <gtest/gtest.h>

#include "drivers/cli/parse.h"
#include "drivers/commands/command.h"

namespace cosift {
namespace {

TEST(Arguments, TheCommandLineWinsOverTheConfigOverTheDefaults) {
  const Syntax syntax = cv_command().syntax;
  const Arguments arguments(
      syntax,
      parse_command_line(syntax, {"a.h5ad", "-o", "out", "--folds=3", "--param", "prune=0.2"}),
      parse_config(syntax, "label = y\nfolds = 5\nforce = no\n[param]\nprune = 0.1\n", "c.ini"));
  EXPECT_EQ(arguments.text("DATA"), "a.h5ad");
  EXPECT_EQ(arguments.text("label"), "y");
  EXPECT_EQ(arguments.text("folds"), "3");
  EXPECT_EQ(arguments.text("repeats"), "1");
  EXPECT_FALSE(arguments.has("force"));
  EXPECT_EQ(arguments.all("param"), (Names{"prune=0.1", "prune=0.2"}));
}

TEST(Arguments, ValuesMayBeNegativeOrHoldCommas) {
  const Syntax syntax = cv_command().syntax;
  const Arguments arguments(
      syntax,
      parse_command_line(syntax, {"a", "-o", "b", "--label", "y", "--positive", "-1", "--classes",
                                  "-1, T cell\\, naive"}),
      {});
  EXPECT_EQ(arguments.text("positive"), "-1");
  EXPECT_EQ(arguments.list("classes"), (Names{"-1", "T cell, naive"}));
}

TEST(Config, ReadsAsEditorsSaveIt) {
  const Syntax syntax = cv_command().syntax;
  const OptionValues clean = parse_config(syntax, "label = y\nfolds = 5\n", "c.ini");
  for (const char* text : {"\xEF\xBB\xBFlabel=y\r\nfolds=5", "label = y\rfolds = 5\r",
                           "; a note\n\n  Label = \"y\"  \n# another\nfolds\t=\t5 # five\n"}) {
    EXPECT_EQ(parse_config(syntax, text, "c.ini"), clean) << text;
  }
}

}  // namespace
}  // namespace cosift
