#pragma once

#include "engine/matrix/samples.h"
#include "io/input/source.h"

namespace cosift {

/// An expression file that all ranks have open. Only the root holds the names.
class InputFile {
 public:
  /// Collective.
  InputFile(Communicator comm, std::string path);

  const Communicator& comm() const { return comm_; }
  const std::string& path() const { return path_; }
  const Source& source() const { return *source_; }
  const Names& sample_names() const { return sample_names_; }
  const Names& feature_names() const { return feature_names_; }

  /// Collective. Splits the rising `rows` among the ranks, and each reads its own. Refuses values
  /// that are not finite.
  Samples read(const Indices& rows, const Indices& columns, const Progress& progress) const;

 private:
  void require_finite(const RowMatrix& matrix, const Indices& my_rows,
                      const Indices& columns) const;

  Communicator comm_;
  std::string path_;
  std::unique_ptr<Source> source_;
  Names sample_names_;
  Names feature_names_;
};

struct ValueCounts {
  Index missing = 0;   ///< Cells that are NaN or infinite.
  Index constant = 0;  ///< Features with at most one distinct finite value.
};

/// Collective. Reads the file a block at a time, so it may be larger than memory.
ValueCounts count_values(const InputFile& file, const Progress& progress);

}  // namespace cosift
