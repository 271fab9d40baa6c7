#pragma once

#include "drivers/cli/arguments.h"
#include "drivers/run/console.h"
#include "engine/parallel/communicator.h"
#include "io/output/run_key.h"

namespace cosift {

// A run's key holds the defaults that it began with, so that --resume can keep to them after a
// release has changed some.

/// Those of the options and of the methods' parameters, for the key.
RunKey::Settings defaults_in_force(const Arguments& arguments);

/// Collective. With --resume, gives what the run in DIR left at a default that default again, and
/// says which differ from today's.
void keep_earlier_defaults(const Communicator& comm, Arguments& arguments, Console& console);

}  // namespace cosift
