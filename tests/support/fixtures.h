#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "engine/base/algebra.h"
#include "engine/families/family.h"
#include "engine/matrix/design.h"
#include "engine/matrix/samples.h"
#include "engine/models/method.h"

/// Each rank builds the whole of a small case, gives the code under test its own rows, and checks
/// the answer against a plain serial computation.
namespace cosift::test {

/// Standard normal values, rounded so that float holds them exactly.
Matrix normal_matrix(Index rows, Index columns, int seed);

/// Labels of 0 or 1 that follow the first columns, with some noise.
Vector noisy_labels(const Matrix& x, int seed);

/// This rank's rows of a whole matrix or vector.
Matrix my_rows(const Communicator& comm, const Matrix& whole);

/// This rank's rows, stored as T.
template <class T = double>
Samples distribute(const Communicator& comm, const Matrix& whole);

Samples distribute_sparse(const Communicator& comm, const Matrix& whole);

TrainingSet training_set(const Communicator& comm, const Matrix& x, const Vector& labels);

/// The logistic family of this rank's share of the labels, and of the weights if there are any.
Family logistic_family(const Communicator& comm, const Vector& labels, const Vector& weights = {});

/// A loss in which each margin of a row bears on the others, ½ Σ m_k² + ½ (Σ m_k)²: as a rule for
/// the kernels, and plainly.
double tied_rule(const kernels::Batch& batch);
double tied_loss(const Matrix& margins);
Matrix tied_residuals(const Matrix& margins);

/// Collective. A design's values for all samples.
Matrix whole_of(const Design& design);

/// The weight of every feature, then the intercept.
Vector dense_weights(const Fit& fit, Index features);

/// Columns at mean 0 and deviation 1, then a column of ones.
Matrix standardised_with_ones(const Matrix& x);

/// Plain dense algebra for references, kept in one file because it compiles slowly.
Matrix product(const Matrix& a, const Matrix& b);
Matrix inverse(const Matrix& a);

/// Whether the shapes agree and no entry differs by more than `tolerance` times the largest
/// expected one.
testing::AssertionResult is_near(const Matrix& actual, const Matrix& expected, double tolerance);

/// The message of the Error that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

}  // namespace cosift::test
