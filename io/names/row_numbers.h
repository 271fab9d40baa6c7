#pragma once

#include "engine/base/text.h"

namespace cosift {

/// Whether the column is 0, 1, 2, … or 1, 2, 3, …
bool counts_rows(const Names& column);

/// Whether it could have been, before the rows were sorted or filtered.
bool may_be_row_numbers(const Names& column);

}  // namespace cosift
