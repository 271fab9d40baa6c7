#pragma once

#include <functional>

#include "engine/families/family.h"

namespace cosift {

/// A design's features once the intercept and the fixed terms are projected out of them, each at a
/// length of one. Samples count by their weights. Features that those terms explain are left out.
class AdjustedFeatures {
 public:
  /// Collective. `weights` are of this rank's samples.
  AdjustedFeatures(const Design& design, Vector weights);

  const Communicator& comm() const { return design_.comm(); }
  /// Of the features that are left, in the design.
  const Indices& positions() const { return positions_; }
  /// The dimensions that were projected out.
  Index rank() const { return root_.cols(); }

  /// Of each, the share of its variance that is left.
  Array unexplained() const { return lengths_.square() / real(design_.samples()); }

  /// Gives some of them, which must rise, for a few of this rank's samples at a time. Each has a
  /// variance of one, if the weights are 1.
  void for_each_block(const Indices& some,
                      const std::function<void(const RowMajorMatrix&)>& visit) const;

  struct Response {
    Vector correlations;
    double squares;  ///< Their weighted sum, after the same projection.
  };

  /// Collective. For a response, given times the weights.
  Response against(const Vector& weighted_response) const;

  /// Collective. Their correlations times a vector, in one pass.
  Vector times(const Vector& v) const;

  /// Collective. The correlations among some of them, which must rise.
  Matrix among(const Indices& some) const;

 private:
  Design design_;
  Family squares_;  // Its gradient is X'WXb.
  Matrix terms_;
  Matrix root_;
  Indices positions_;
  Matrix explained_;  // Each feature's coordinates in the span of the terms.
  Array lengths_;     // What is left of it.
};

}  // namespace cosift
