#pragma once

#include <string>
#include <vector>

#include "io/hdf5/writer.h"
#include "io/output/staging.h"
#include "io/source/labels.h"
#include "io/source/source.h"

namespace cosift {

/// Writes an AnnData file whose matrix arrives a block of rows at a time.
class AnnDataWriter {
 public:
  /// The var column that keeps the genes' names when the index had to be made unique.
  static constexpr const char* original_names = "cosift_name";

  /// Names that repeat get -1, -2, … after them, as anndata wants.
  AnnDataWriter(const StagedFile& file, const Names& samples, const Names& features);

  /// All blocks must have the storage and the precision of the first.
  void append(const RowMatrix& block);

  enum class Axis : bool { samples, features };
  /// Stores numbers as such, unless the annotation is categorical.
  void add_column(Axis axis, const Annotation& annotation);

  void add_labels(Axis axis, const std::string& name, const Labels& labels);
  void add_numbers(Axis axis, const std::string& name, const std::vector<double>& numbers);

  void finish() const;

 private:
  struct Frame {
    hdf5::Output group;
    Names columns = {};

    /// Lists a new column, under a name that is free.
    std::string claim(std::string name);
  };

  Frame& frame_of(Axis axis) { return axis == Axis::samples ? obs_ : var_; }
  template <class T>
  void append_as(const RowMatrix& block);

  hdf5::Writer writer_;
  Indices shape_;
  Frame obs_;
  Frame var_;
  std::vector<hdf5::Output> arrays_;  // X; or data, indices and their group.
  Index rows_ = 0;
  Indices offsets_{0};  // Of a sparse matrix's rows.
};

}  // namespace cosift
