#include <fmt/core.h>
#include <fmt/format.h>

#include "drivers/commands/command.h"
#include "drivers/commands/options.h"
#include "drivers/commands/study_options.h"
#include "drivers/run/wording.h"
#include "engine/methods/catalogue.h"

namespace cosift {
namespace {

void execute_methods(const Context& context) {
  for (const Method& method : all_methods()) {
    context.console.answer(fmt::format("{}: {}\n{}\n\n", method.name,
                                       in_command_words(method.summary),
                                       params_table(method.params)));
  }
  context.console.answer(
      "Choose methods with --method A,B and set values with --param [METHOD.]NAME=VALUE.\n");
}

}  // namespace

Command methods_command() {
  return {{"methods", {}, options::general()},
          "List the methods with their parameters",
          "Each parameter is shown with its default and its range.",
          {"cosift methods"},
          execute_methods};
}

}  // namespace cosift
