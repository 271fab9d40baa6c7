#pragma once

#include <map>
#include <string>

#include "drivers/commands/command.h"
#include "io/model/model_file.h"

namespace cosift {

/// Those of the given options that say how a kind of file is read, for a model to keep.
std::map<std::string, std::string> reading_to_remember(const Arguments& arguments);

/// Collective. The arguments, with as many of the model's reading options as suit DATA: it must
/// open with them, and show no fewer of the model's genes than without. Says which those are.
Arguments with_remembered_reading(const Context& context, const StoredModel& stored);

}  // namespace cosift
