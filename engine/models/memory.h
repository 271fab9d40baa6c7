#pragma once

#include "engine/base/params.h"

namespace cosift {

/// The sizes from which a method's memory is planned, before its matrix is read.
struct Shape {
  double samples;
  double genes;
  double parts;         ///< Of a model.
  double matrix_bytes;  ///< Over all ranks.
  bool is_sparse;
  double groups = 0;  ///< Of samples, as far as is known by then.
  double ranks = 1;

  double local_samples() const { return samples / ranks; }
  double local_bytes() const { return matrix_bytes / ranks; }
  /// Of a matrix of the size that is factored.
  double square_bytes() const;
};

/// What a method holds on a rank at its peak.
struct Memory {
  double solving;        ///< Bytes of its own arrays.
  double copied;         ///< Bytes that it copies of the matrix.
  double terms;          ///< In its model.
  double on_root = 0;    ///< Bytes that the root holds besides.
  double streaming = 0;  ///< The least of those copies that it holds if the matrix is on scratch.
};

/// That of a method that solves for one part at a time, and keeps about as many genes as the
/// samples support.
Memory usual_memory(const Params& params, const Shape& shape);

}  // namespace cosift
