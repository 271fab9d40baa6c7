#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/progress.h"
#include "engine/base/text.h"
#include "engine/matrix/row_matrix.h"
#include "io/source/annotation.h"

namespace cosift {

/// A stored matrix, in whichever orientation the file has it.
struct StoredMatrix {
  Index rows = 0;
  Index columns = 0;
  std::string storage;    ///< "dense float32".
  Index value_bytes = 4;  ///< In memory, as far as is known without reading.
  std::optional<Index> sparse_values = {};
  /// The values at some rising rows and columns, as float if that loses nothing. `transposed`
  /// makes the columns the result's rows.
  std::function<RowMatrix(const Indices& rows, const Indices& columns, bool transposed,
                          const Progress&)>
      read = {};
  bool reads_in_parallel = false;  ///< Whether threads may call `read` at once.
  bool is_lent = false;            ///< Whether consecutive whole rows are read without a copy.
  Index held_bytes = 0;            ///< What each rank holds of it, before any is read.
};

enum class SamplesIn : bool { rows, columns };

/// An open expression file. No member communicates, and any may throw an input error.
struct Source {
  std::string format;
  StoredMatrix matrix;
  SamplesIn samples_in = SamplesIn::rows;
  Annotation sample_names = {};
  Annotation feature_names = {};
  std::vector<Annotation> sample_columns = {};
  std::vector<Annotation> feature_columns = {};
  Names notes = {};  ///< What was concluded about the file, for the user to check.
  Names warnings = {};
  bool goes_by_sheet = false;  ///< Whether every rank needs `known_samples` to read it alike.
  std::optional<Range> own_samples = {};  ///< If each rank holds some, and can read no others.

  Index samples() const { return samples_in == SamplesIn::rows ? matrix.rows : matrix.columns; }
  Index features() const { return samples_in == SamplesIn::rows ? matrix.columns : matrix.rows; }
  /// A row for each of some rising samples, with some rising features.
  RowMatrix read(const Indices& samples, const Indices& features,
                 const Progress& progress = {}) const;
};

/// What the user said about a file, and what else may settle its layout.
struct ReadOptions {
  std::string layer = {};
  std::string matrix = {};
  std::optional<SamplesIn> samples_in = {};
  Names sample_columns = {};  ///< Annotations that the run needs and no sheet has.
  Names annotations = {};     ///< Rows or columns of a table that hold no expression values.
  Names measured = {};        ///< Ones that do, whatever their name suggests.
  Names known_samples = {};
  std::optional<Index> sample_count = {};
  Names known_features = {};
  std::string spool_folder = {};
  Progress progress = {};
  bool needs_values = true;           ///< Not for a file that serves as a sample sheet.
  const Source* in_memory = nullptr;  ///< A cohort in memory, which stands in for the file.
};

}  // namespace cosift
