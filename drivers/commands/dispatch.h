#pragma once

#include <optional>

#include "drivers/commands/command.h"

namespace cosift {

const std::vector<Command>& all_commands();
/// Refuses an unknown name.
const Command& command_named(const std::string& name);

/// The help or version text, if that is what `words` ask for. Needs no MPI.
std::optional<std::string> requested_help(const Names& words);

/// Collective. Runs the command that `words` spell.
void run_command(const Communicator& comm, const Names& words, StopToken stop);

/// Collective. Runs a command on the job's ranks, or on the threads that --threads asks for.
void run_command(const Command& command, const Context& context);

}  // namespace cosift
