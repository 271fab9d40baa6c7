#pragma once

#include <string>

#include "drivers/run/console.h"
#include "io/source/labels.h"

namespace cosift {

/// Refuses a column of a file that has fewer than two classes, or looks like an ID or a number.
void require_learnable(const Labels& labels, const std::string& column, const std::string& file);

/// Without the classes of one sample, of which it warns.
Labels classes_to_learn(Console& console, const Labels& given, const std::string& column,
                        const std::string& file);

}  // namespace cosift
