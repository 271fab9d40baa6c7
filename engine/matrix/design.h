#pragma once

#include "engine/base/algebra.h"
#include "engine/matrix/column_store.h"

namespace cosift {

/// Single precision is twice as fast, and good to about six digits.
enum class Precision : bool { single, full };

/// A loss at some coefficients V, which have a column for each margin of a sample.
struct Loss {
  double value = 0;
  Matrix gradient;   ///< X'·residuals.
  Matrix margins;    ///< Of this rank's samples: X·V and any offsets.
  Matrix residuals;  ///< The loss's derivatives by those.
};

/// What multiplies each row and each column of a copy, if anything.
struct Factors {
  const Vector* rows = nullptr;
  const Vector* columns = nullptr;
};

/// The matrix X that a method sees: chosen features of some samples, each centred and scaled, then
/// the fixed terms. It is a view: standardising is algebra on the coefficients.
///
/// Vectors with an entry per column are the same on all ranks; those with an entry per sample
/// hold this rank's samples.
class Design {
 public:
  /// Collective. `centres` and `scales` have an entry for each column of the samples' matrix.
  /// Column j is (x − centre)/scale of `features[j]`.
  Design(Samples samples, Indices features, const Vector& centres, const Vector& scales);

  /// Collective. The features that vary, at mean 0 and deviation 1, then a column of ones.
  static Design standardised_with_intercept(const Samples& samples);

  /// Adds fixed terms, given for this rank's samples.
  void add_fixed_terms(const Matrix& columns);

  /// Collective. The same columns for the samples at some positions of this rank's list.
  Design subset(const Indices& positions) const;

  /// The features at the given rising positions, and all fixed terms.
  Design keep(const Indices& positions) const;

  /// The same columns. Many designs that are held at once must go without packed copies.
  Design with_packing(bool packs) const;

  const Communicator& comm() const { return store_.samples().comm; }
  Index samples() const { return sample_count_; }
  Index local_samples() const { return store_.samples().local_count(); }
  Index features() const { return std::ssize(feature_ids_); }
  Index fixed_terms() const { return fixed_.cols(); }
  Index columns() const { return features() + fixed_terms(); }

  /// Per feature: its column in the input, its centre and its scale.
  const Indices& feature_ids() const { return feature_ids_; }
  const Vector& centres() const { return centres_; }
  const Vector& scales() const { return scales_; }

  /// How this rank holds the values.
  const RowMatrix& matrix() const { return store_.matrix(); }
  /// Whether a centre is so far from zero that the kernels subtract it from each value.
  bool subtracts_centres() const { return kernel_shift_.size() > 0; }

  /// X·V. This and the other products read X once, however many columns they are given.
  Matrix times(const Matrix& v) const;

  /// Collective. X'R.
  Matrix transpose_times(const Matrix& r) const;

  /// Collective. Σ_i w_i x_ij² for each column, and each column of weights.
  Matrix weighted_squares(const Matrix& weights) const;

  /// Collective. Adds X·V to the margins of a loss that is a sum over samples, and brings the rest
  /// of it into line, in one pass and one reduction. Full precision begins at zero residuals and
  /// gradient. Single precision is a step from any point: it is faster, and good to about six
  /// digits of the step, but the values must be float32, with no centre subtracted.
  void add_pass(Precision precision, const Matrix& v, const kernels::RowRule& rule,
                Loss& loss) const;

  /// Writes out a block of this rank's part of X, row-major.
  template <class T>
  void copy_block(Range rows, Range columns, T* out, Factors factors = {}) const;

 private:
  void choose_centring();
  kernels::Rows stored_rows() const;
  Matrix squares_by_algebra(const Matrix& weights) const;
  Matrix to_stored(const Matrix& v) const;
  Matrix from_stored(const Matrix& products, const Matrix& sums) const;

  ColumnStore store_;
  Index sample_count_;
  Indices feature_ids_;
  Vector centres_;
  Vector scales_;
  Vector kernel_shift_;        // Per stored column, what the kernels subtract; may be empty.
  Vector centres_by_algebra_;  // Per feature, what is left to subtract afterwards.
  Matrix fixed_;
};

}  // namespace cosift
