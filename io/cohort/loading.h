#pragma once

#include <algorithm>
#include <vector>

#include "engine/matrix/samples.h"
#include "io/cohort/input_file.h"
#include "io/cohort/transform.h"

namespace cosift {

/// How a file's features become the matrix's columns. Each step sees one sample at a time, so
/// nothing is learned but the power of ten in `target_total`.
struct Loading {
  Indices sources;  ///< The rising features of the file that are read.
  Indices targets =
      {};  ///< For each, the column that it is added to; empty to keep them as they are.
  bool average = false;  ///< Whether a column is the mean of its sources, and not their sum.
  Transform transform = Transform::none;
  Indices counted = {};  ///< The rising features that a sample's total covers.
  bool allow_missing = false;
  bool always_wide = false;  ///< Double at any size, so that a sample scores the same in any batch.
  /// What each sample is scaled to, if it is. At zero, `load` works it out from the samples.
  double target_total = 0;

  Index columns() const {
    return targets.empty() ? std::ssize(sources) : std::ranges::max(targets) + 1;
  }
  /// Collective. As the root has it.
  Loading from_root(const Communicator& comm) const;
};

/// Collective. This rank's rising rows of the `sources`, as the file has them: on `scratch`
/// if there is one, and else in memory.
RowMatrix read_raw(const Communicator& world, const InputFile& file, const Indices& my_rows,
                   const Loading& loading, const Progress& progress = {},
                   const std::shared_ptr<Scratch>& scratch = nullptr);

/// Collective. Makes the samples of `team` from the rows that each of its ranks has read. All ranks
/// of `world` take part, so that its root can name a value that is refused.
Samples load(const Communicator& world, const Communicator& team, const InputFile& file,
             const Indices& my_rows, Loading& loading, RowMatrix matrix);

/// Whether a matrix of this shape is computed in double, whatever the file has.
bool is_widened(const Loading& loading, Index rows);

/// Ranges of `rows` that are small enough to hold at once, also in a run that has `scratch`.
std::vector<Range> row_blocks(const Source& source, Range rows, const Scratch* scratch = nullptr);

struct ValueCounts {
  Index missing = 0;   ///< Cells that are NaN or infinite.
  Index constant = 0;  ///< Features with at most one distinct finite value.
};

/// Collective. Reads the file a block at a time, so it may be larger than memory.
ValueCounts count_values(const Communicator& comm, const Source& source, const Progress& progress);

}  // namespace cosift
