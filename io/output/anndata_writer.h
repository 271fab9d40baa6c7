#pragma once

#include "io/hdf5/writer.h"
#include "io/input/labels.h"
#include "io/output/staging.h"

namespace cosift {

/// Writes an AnnData file whose dense float32 matrix arrives a block of rows at a time.
class AnnDataWriter {
 public:
  AnnDataWriter(const StagedFile& file, const Names& samples, const Names& features);

  void write_rows(Index first, std::span<const float> values) const;
  void add_sample_column(const std::string& name, const Labels& labels);
  void add_feature_column(const std::string& name, const std::vector<double>& values);
  void finish() const;

 private:
  hdf5::Writer writer_;
  hdf5::Output matrix_;
  hdf5::Output obs_;
  hdf5::Output var_;
  Names sample_columns_;
  Names feature_columns_;
};

}  // namespace cosift
