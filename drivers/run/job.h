#pragma once

#include "drivers/run/console.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

struct InMemory;

/// The ranks that run a command, and their ties to the user.
struct Job {
  const Communicator& comm;
  Console& console;
  StopToken stop = {};
  InMemory* memory = nullptr;  ///< Null on the command line.
};

}  // namespace cosift
