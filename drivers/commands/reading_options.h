#pragma once

#include "drivers/cli/arguments.h"
#include "drivers/run/input.h"

namespace cosift {

// The options that say how DATA and its sample sheet are read, as types.

/// `hints` may bring more that helps to read DATA.
DataOptions data_options(const Arguments& arguments, ReadOptions hints = {});
LabelOptions label_options(const Arguments& arguments);

}  // namespace cosift
