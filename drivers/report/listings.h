#pragma once

#include <string>
#include <vector>

#include "drivers/report/catalogue.h"
#include "io/output/summary.h"
#include "io/output/table.h"

namespace cosift {

/// A table as the page holds it.
struct Listing {
  ListedKind kind;
  Names header;
  Names meanings;                             ///< Of each column.
  std::vector<std::vector<Cell>> first_rows;  ///< For a viewer that runs no script.
  Index rows = 0;                             ///< In `data`.
  std::string data;                           ///< Packed.
  std::string cut;  ///< Sentences on the rows that it lacks, and where they are.
};

/// A run's tables, cut evenly as far as is needed to keep their data within `bytes`.
std::vector<Listing> listings_of(const Summary& summary, const Tables& tables,
                                 const Catalogue& catalogue, Index bytes);

}  // namespace cosift
