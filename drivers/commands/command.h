#pragma once

#include <string>

#include "drivers/cli/arguments.h"
#include "drivers/run/job.h"

namespace cosift {

/// What a command works with.
struct Context : Job {
  const Arguments& arguments;
};

struct Command {
  Syntax syntax;
  std::string summary;
  std::string details;
  Names examples;
  /// Collective.
  void (*run)(const Context& context);
  /// Optional. Sets the defaults that depend on other options.
  void (*settle_defaults)(Arguments& arguments) = nullptr;
};

Command fit_command();
Command predict_command();
Command cv_command();
Command select_command();
Command sweep_command();
Command enrich_command();
Command report_command();
Command import_command();
Command inspect_command();
Command simulate_command();
Command methods_command();

}  // namespace cosift
