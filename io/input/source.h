#pragma once

#include <filesystem>
#include <memory>

#include "engine/base/progress.h"
#include "engine/base/text.h"
#include "engine/matrix/row_matrix.h"

namespace cosift {

/// An open expression file: a samples × features matrix, its names and its sample annotations.
/// No member communicates, and any may throw an input error.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// "AnnData, dense float32".
  virtual std::string format() const = 0;
  virtual Index samples() const = 0;
  virtual Index features() const = 0;
  virtual Names sample_names() const = 0;
  virtual Names feature_names() const = 0;

  virtual Names column_names() const = 0;
  /// An annotation's value for each sample; empty where it is missing.
  virtual Names column(const std::string& name) const = 0;

  /// The values at some rising rows and columns, as float if that loses nothing.
  virtual RowMatrix read(const Indices& rows, const Indices& columns,
                         const Progress& progress) const = 0;
};

std::unique_ptr<Source> open_source(const std::filesystem::path& file);

}  // namespace cosift
