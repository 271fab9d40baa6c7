#pragma once

#include <string>
#include <vector>

#include "engine/base/text.h"
#include "io/output/json.h"
#include "io/output/table.h"

namespace cosift {

/// A part of the page, which answers one question: its charts, and then its tables.
struct Question {
  std::string id;
  std::string title;
  Names charts;  ///< The tables that its charts draw.
  Names tables;
};

/// A table that the page lists, if a run has it.
struct ListedKind {
  std::string name;
  std::string title;
  std::string file;  ///< That has all its rows.
  /// "small" may stand beside a chart; so may "fixed", which has no controls; "folded" starts shut.
  std::string form;
  Names groups;   ///< Columns whose values take turns, so that a cut is even.
  Names filters;  ///< Columns by whose values the reader can choose rows.
  Names first;    ///< Columns that move to the front. The very first names the row.
};

/// A column or a metric in plain words.
struct Explained {
  std::string name;  ///< As the files have it; empty if they do not.
  std::string label;
  std::string meaning = {};
  Index place = 0;  ///< Among the catalogue's entries.
  bool is_calibration = false;
};

/// What catalogue.json says of a run's tables.
class Catalogue {
 public:
  explicit Catalogue(const Tables& tables);

  /// In the page's order.
  std::vector<Question> questions() const;
  std::vector<ListedKind> listed() const;
  /// An unknown name is its own label.
  Explained explain(const std::string& table, const std::string& column) const;
  Explained metric(const std::string& name) const { return explain("scores", name); }
  /// Some metrics without repeats, the main ones first.
  std::vector<Explained> metrics(const Names& names) const;

 private:
  Json json_;
  bool is_of_clusters_;  // Whether "accuracy" is that of k-means.
};

/// What the run left out of a table, from its note_cut.
struct Cut {
  Index rows = 0;    ///< Before the cut, if known.
  std::string kept;  ///< A sentence on the rows that remain; empty if all do.

  static Cut of(const Tables& tables, const std::string& table);
};

}  // namespace cosift
