#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/matrix/integer/integer_matrix.h"
#include "engine/matrix/integer/sample_table.h"
#include "engine/matrix/moments.h"

namespace cosift {

/// Some genes, each less its mean over some of the samples.
struct CentredGenes {
  Indices columns;  ///< Of the input; rising.
  Vector centres;
  Array steps;    ///< A step of each one's grid, in deviations,
  Array at_zero;  ///< and its centred value where its whole number is zero.
  /// The columns of a pass that it shares with other lists, if any, and its own places among them.
  std::shared_ptr<const Indices> pass = {};
  Indices places = {};

  Index size() const { return std::ssize(columns); }
  CentredGenes keep(const Indices& positions) const {
    return {pick(columns, positions), centres(positions), steps(positions), at_zero(positions)};
  }
};

/// Z: the samples' standardised values, each held within ±max(2.5, √n/6).
///
/// Z and the vectors that it multiplies are rounded to whole numbers of about 12 bits a digit.
/// Their products are then exact, and so the same at any rank count and in any storage. A solver
/// that stops early needs that, since it can turn a difference in the last bit into one of a
/// percent.
class LimitedMatrix {
 public:
  /// Both sides of a product with some genes. It reads one of them, which it rounds in place to
  /// what it used, and sets the other. The table must have its size either way.
  struct Operand {
    const CentredGenes* genes;
    Matrix* of_genes;
    SampleTable* of_samples;
  };

  /// Collective. `digits` is 1 or 2.
  LimitedMatrix(const Samples& samples, const ColumnMoments& moments, int digits);

  /// In deviations.
  static double limit_for(Index samples);

  const Communicator& comm() const { return comm_; }
  Index samples() const { return samples_; }
  Index local_samples() const { return local_samples_; }

  /// For each column, on the input's scale.
  const Array& low() const { return low_; }
  const Array& high() const { return high_; }

  /// Readies it for products with these lists only.
  void hold(std::span<const CentredGenes* const> lists);
  /// Collective. Lets some lists share their passes, if that pays when each has so many vectors.
  void share_passes(std::span<CentredGenes* const> lists, Index vectors) const;

  /// Collective. Some columns, centred on the samples that each column of 0s and 1s marks.
  std::vector<CentredGenes> centred(const Indices& columns, const Matrix& marks) const;

  /// Z·V for each operand. The vectors get `least_digits` or more.
  void times(std::span<const Operand> operands, int least_digits = 1) const;
  /// Collective. Z'R likewise.
  void transpose_times(std::span<const Operand> operands, int least_digits = 1) const;
  Matrix transpose_times(const CentredGenes& genes, SampleTable r, int least_digits = 1) const;

  /// A table for its products, not initialised. With so many values over all ranks, it outgrows the
  /// cache, and is in single precision.
  static constexpr Index many_values = 1 << 20;
  SampleTable table(Index columns) const;

  /// The gene at a position, for this rank's samples.
  Vector column(const CentredGenes& genes, Index position) const;

 private:
  void pass_times(std::span<const Operand> operands, const Indices& columns, Index digits) const;
  void pass_transpose_times(std::span<const Operand> operands, const Indices& columns,
                            Index digits) const;

  Communicator comm_;
  Index samples_;
  Index local_samples_;
  Array low_;
  Array high_;
  Array steps_;    // A step of each column's grid, in deviations.
  Array origins_;  // Its origin, standardised.
  std::vector<IntegerMatrix> digits_;
};

}  // namespace cosift
