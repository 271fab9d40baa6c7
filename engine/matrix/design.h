#pragma once

#include <utility>

#include "engine/base/algebra.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// Single precision is twice as fast, and good to about six digits.
enum class Precision : bool { single, full };

/// The logistic loss at some coefficients.
struct LogisticLoss {
  double value = 0;
  Vector gradient;
  Vector margins;    ///< Of this rank's samples.
  Vector residuals;  ///< μ − y of this rank's samples.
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
/// hold this rank's samples. The collective passes are where a request to stop takes effect.
class Design {
 public:
  /// Collective. `centres` and `scales` have an entry for each column of the samples' matrix.
  /// Column j is (x − centre)/scale of `features[j]`.
  Design(Samples samples, Indices features, const Vector& centres, const Vector& scales);

  /// Collective. The features that vary, at mean 0 and deviation 1, then a column of ones.
  static Design standardised_with_intercept(const Samples& samples);

  /// Adds fixed terms, given for this rank's samples.
  void add_fixed_terms(const Matrix& columns);

  /// Sets what multiplies each sample's logistic loss. Other members ignore it.
  void set_sample_weights(Vector weights) { sample_weights_ = std::move(weights); }
  /// Empty if all are 1.
  const Vector& sample_weights() const { return sample_weights_; }

  /// Collective. The same columns for the samples at some positions of this rank's list.
  Design subset(const Indices& positions) const;

  /// The features at the given rising positions, and all fixed terms. Once they are few, their
  /// values are packed together so that a pass reads nothing else.
  Design keep(const Indices& positions) const;

  const Communicator& comm() const { return samples_.comm; }
  Index samples() const { return sample_count_; }
  Index local_samples() const { return samples_.local_count(); }
  Index features() const { return std::ssize(feature_ids_); }
  Index fixed_terms() const { return fixed_.cols(); }
  Index columns() const { return features() + fixed_terms(); }

  /// Per feature: its column in the input, its centre and its scale.
  const Indices& feature_ids() const { return feature_ids_; }
  const Vector& centres() const { return centres_; }
  const Vector& scales() const { return scales_; }

  /// X·V.
  Matrix times(const Matrix& v) const;

  /// Collective. X'R.
  Matrix transpose_times(const Matrix& r) const;

  /// Collective. Σ_i w_i x_ij² for each column.
  Vector weighted_squares(const Vector& weights) const;

  /// Collective. Loss and gradient for labels of 0 or 1, in one pass and one reduction.
  LogisticLoss logistic_loss(const Vector& coefficients, const Vector& labels) const;

  /// Collective. Moves `loss` by a step in the coefficients. That is faster than logistic_loss, and
  /// good to about six digits of the step.
  void step_loss(LogisticLoss& loss, const Vector& step, const Vector& labels) const;
  /// Collective. Whether the storage suits step_loss.
  bool allows_steps() const;

  /// z = μ(1 − μ) for this rank's samples, weighted as those residuals are.
  Vector curvatures_from(const Vector& residuals) const;

  /// Writes out a block of this rank's part of X, row-major.
  template <class T>
  void copy_block(Range rows, Range columns, T* out, Factors factors = {}) const;

 private:
  void pack_if_worthwhile();
  void choose_centring();
  kernels::Rows stored_rows() const;
  using Pass = double (*)(const kernels::Rows&, const kernels::LogisticPass&);
  void add_pass(Pass pass, const Vector& coefficients, const Vector& labels,
                LogisticLoss& loss) const;
  Matrix to_stored(const Matrix& v) const;
  Matrix without_stored_part(const Matrix& v) const;
  Matrix from_stored(const Matrix& products, const Matrix& r) const;

  Samples samples_;
  Index sample_count_;
  Index packing_allowance_;  // Bytes.
  Indices feature_ids_;
  Indices stored_columns_;  // Per feature, its column in samples_.matrix.
  Vector centres_;
  Vector scales_;
  Vector kernel_shift_;        // Per stored column, what the kernels subtract; may be empty.
  Vector centres_by_algebra_;  // Per feature, what is left to subtract afterwards.
  Matrix fixed_;
  Vector sample_weights_;
};

}  // namespace cosift
