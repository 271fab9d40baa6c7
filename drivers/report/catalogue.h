#pragma once

#include <string>
#include <vector>

#include "engine/base/text.h"
#include "io/output/json.h"
#include "io/output/table.h"

namespace cosift {

/// A table that the page lists, if a run has it.
struct ListedKind {
  std::string name;
  std::string title;
  std::string file;  ///< That has all its rows.
  Names groups;      ///< Columns whose values take turns, so that a cut is even.
  Names filters;     ///< Columns by whose values the reader can choose rows.
};

/// What catalogue.json says of a run's tables.
class Catalogue {
 public:
  Catalogue();

  /// In the page's order.
  std::vector<ListedKind> listed() const;
  /// The tables that charts draw. No others reach the page.
  Names charted() const { return json_.at("charted"); }
  /// A line on a table's column or on a metric; empty if there is none.
  std::string meaning(const std::string& table, const std::string& column) const;

 private:
  Json json_;
};

/// What the run left out of a table, from its note_cut.
struct Cut {
  Index rows = 0;    ///< Before the cut, if known.
  std::string kept;  ///< A sentence on the rows that remain; empty if all do.

  static Cut of(const Tables& tables, const std::string& table);
};

}  // namespace cosift
