#include "drivers/commands/dispatch.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "drivers/cli/parse.h"
#include "drivers/commands/kept_defaults.h"
#include "drivers/commands/manual.h"
#include "engine/base/error.h"
#include "io/text/readable.h"
#include "io/version.h"

namespace cosift {
namespace {

// OpenBLAS has working memory for no more.
constexpr Index most_threads = 128;

const Command* find_command(const std::string& name) {
  for (const Command& command : all_commands()) {
    if (command.syntax.command == name) return &command;
  }
  return nullptr;
}

std::string general_help() {
  std::vector<Names> rows;
  for (const Command& command : all_commands())
    rows.push_back({command.syntax.command, command.summary});
  return fmt::format(
      "cosift finds the genes that matter in expression cohorts.\n\n"
      "Usage: [mpirun -n RANKS] cosift COMMAND [options]\n\nCommands:\n{}\n\nExamples:\n"
      "  cosift inspect cohort.h5ad\n"
      "  mpirun -n 4 cosift cv cohort.h5ad --label diagnosis -o cv\n\n"
      "'cosift COMMAND --help' describes a command, and 'cosift --version' gives the release.\n",
      aligned_table(rows, 2));
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("{}.\n\nUsage: {}\n\n{}\n\n{}\nExamples:\n", command.summary,
                  command.syntax.usage(), command.details, describe_options(command.syntax));
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

// The root reads it, since other nodes may not see the file.
OptionValues read_config(const Communicator& comm, const Syntax& syntax, const std::string& file) {
  constexpr Index largest_config = 1'000'000;
  std::ostringstream text;
  comm.on_root([&] {
    require_readable(file);
    if (std::filesystem::file_size(file) > largest_config) {
      throw input_error("'{}' is over {}, too large for --config. Give it an INI file.", file,
                        bytes_text(largest_config));
    }
    text << std::ifstream(file, std::ios::binary).rdbuf();
  });
  return parse_config(syntax, comm.from_root(text.str()), file);
}

// Those that this process may run on.
Index allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : most_threads;
}

}  // namespace

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
      cv_command(),      fit_command(),      predict_command(), select_command(),
      sweep_command(),   enrich_command(),   report_command(),  import_command(),
      inspect_command(), simulate_command(), methods_command(),
  };
  return commands;
}

const Command& command_named(const std::string& name) {
  if (const Command* command = find_command(name)) return *command;
  Names names;
  for (const Command& known : all_commands()) names.push_back(known.syntax.command);
  throw input_error("unknown command '{}'.{} The commands are: {}.", name,
                    did_you_mean(name, names), list_names(names, 20));
}

std::optional<std::string> requested_help(const Names& words) {
  const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  if (has("--version")) return fmt::format("cosift {}\n", version());
  if (words == Names{"help", "--man"}) return manual_page(all_commands());
  if (words == Names{"help", "--bash"}) return bash_completion(all_commands());
  if (words.empty() || (!has("--help") && !has("-h") && words[0] != "help")) return std::nullopt;
  const Command* command = find_command(words[words[0] == "help" && words.size() > 1 ? 1 : 0]);
  return command != nullptr ? command_help(*command) : general_help();
}

void run_command(const Communicator& comm, const Names& words, StopToken stop) {
  if (words.empty()) throw input_error("no command was given.\n\n{}", trim(general_help()));
  const Command& command = command_named(words[0]);
  const Syntax& syntax = command.syntax;
  const OptionValues typed = parse_command_line(syntax, Names(words.begin() + 1, words.end()));
  Arguments arguments(syntax, typed,
                      typed.contains("config")
                          ? read_config(comm, syntax, typed.at("config").back())
                          : OptionValues());
  Console console(comm.is_root(), arguments.has("quiet"));
  keep_earlier_defaults(comm, arguments, console);
  if (command.settle_defaults != nullptr) command.settle_defaults(arguments);
  run_command(command, {{comm, console, stop}, arguments});
}

void run_command(const Command& command, const Context& context) {
  const Arguments& arguments = context.arguments;
  const Index threads =
      arguments.has("threads") ? arguments.integer("threads", {1, most_threads}) : 1;
  if (threads == 1) {
    command.run(context);
    return;
  }
  if (context.comm.size() > 1) {
    throw input_error(
        "⟦threads⟧ is for a lone process, and this run has {} ranks. Leave it out, and start a "
        "rank for each core.",
        context.comm.size());
  }
  if (threads > allowed_cores()) {
    context.console.warn(fmt::format(
        "⟦threads={}⟧ is more than the {} that this process may use, and may be slower.", threads,
        counted(allowed_cores(), "core")));
  }
  Communicator::on_threads(static_cast<int>(threads), [&](const Communicator& comm) {
    Console silent(/*is_root=*/false, /*quiet=*/true);
    command.run({{comm, comm.is_root() ? context.console : silent, context.stop, context.memory},
                 arguments});
  });
}

}  // namespace cosift
