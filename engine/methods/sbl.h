#pragma once

#include "engine/methods/method.h"

namespace cosift {

/// The sparse Bayesian classifier of Yang, Pan and Guo (2017), with a noise gate and pooling of
/// correlated features. See docs/sbl.md.
Method sbl_method();

/// The same without the gate and the pooling, as the paper has it.
Method sbl_plain_method();

}  // namespace cosift
