#pragma once

#include <optional>

#include "engine/base/text.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

/// The help or version text, if that is what `words` ask for. Needs no MPI.
std::optional<std::string> requested_help(const Names& words);

/// Collective. Runs the command that `words` spell.
void run_command(const Communicator& comm, const Names& words, StopToken stop);

}  // namespace cosift
