#pragma once

#include "engine/matrix/samples.h"

namespace cosift {

/// Where the values of some features of some samples lie. Once the features are few, they are
/// packed together so that a pass reads nothing else. Each rank decides that for itself.
class ColumnStore {
 public:
  /// For some rising columns of the samples' matrix.
  ColumnStore(Samples samples, Indices columns);

  /// The features at the given rising positions.
  ColumnStore keep(const Indices& positions) const;
  /// The same features. Without packing, they and all that are kept of them copy nothing.
  ColumnStore with_packing(bool packs) const;
  /// The samples at some positions of this rank's list.
  ColumnStore subset(const Indices& positions) const;

  const Samples& samples() const { return samples_; }
  const RowMatrix& matrix() const { return samples_.matrix; }
  /// Each feature's column in that matrix.
  const Indices& columns() const { return columns_; }

  /// The samples' whole rows, each minus `shift`.
  kernels::Rows rows(const double* shift = nullptr) const {
    return matrix().view(samples_.rows, shift);
  }

 private:
  void pack_if_worthwhile();

  Samples samples_;
  Indices columns_;
  Index allowance_;  // The bytes that further copies may take.
  bool packs_ = true;
};

}  // namespace cosift
