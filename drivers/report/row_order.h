#pragma once

#include <string>
#include <vector>

#include "drivers/report/catalogue.h"

namespace cosift {

/// The rows of each combination of values in those `columns` that a table has, best first.
std::vector<Indices> groups_of_rows(const Table& table, const Names& columns);

/// All rows as the page lists them. Groups take turns, so that any start is an even cut.
Indices page_order(const ListedKind& kind, const Table& table, const Tables& tables);

}  // namespace cosift
