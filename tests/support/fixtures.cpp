#include "tests/support/fixtures.h"

#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/matrix/partition.h"

namespace cosift::test {

Matrix normal_matrix(Index rows, Index columns, int seed) {
  Matrix x(rows, columns);
  RandomTable(seed, Stream::simulated_values).normals(0, entries(x));
  for (double& value : entries(x)) value = std::round(value * 0x1p16) / 0x1p16;
  return x;
}

Vector noisy_labels(const Matrix& x, int seed) {
  const Vector margins = x.leftCols(std::min<Index>(3, x.cols())).rowwise().sum() +
                         normal_matrix(x.rows(), 1, seed + 1000);
  return (margins.array() > 0).cast<double>();
}

Matrix my_rows(const Communicator& comm, const Matrix& whole) {
  const Range mine = comm.share_of(whole.rows());
  return whole.middleRows(mine.begin, mine.size());
}

template <class T>
Samples distribute(const Communicator& comm, const Matrix& whole) {
  const RowMajorMatrix mine = my_rows(comm, whole);
  RowMatrix matrix = RowMatrix::allocate<T>(mine.rows(), mine.cols());
  std::ranges::copy(entries(mine), matrix.values<T>().begin());
  return Samples::all_of(comm, matrix);
}

template Samples distribute<float>(const Communicator&, const Matrix&);
template Samples distribute<double>(const Communicator&, const Matrix&);

Matrix standardised_with_ones(const Matrix& x) {
  Matrix result = Matrix::Ones(x.rows(), x.cols() + 1);
  for (Index j = 0; j < x.cols(); ++j) {
    const Array centred = x.col(j).array() - x.col(j).mean();
    result.col(j) = centred / std::sqrt(centred.square().mean());
  }
  return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
  return a.lazyProduct(b);
}

Matrix inverse(const Matrix& a) {
  return a.partialPivLu().inverse();
}

testing::AssertionResult is_near(const Matrix& actual, const Matrix& expected, double tolerance) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shape is " << actual.rows() << " x " << actual.cols()
                                       << ", not " << expected.rows() << " x " << expected.cols();
  }
  if (actual.size() == 0) return testing::AssertionSuccess();
  const double error = (actual - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  const double scale = expected.cwiseAbs().maxCoeff();
  if (error <= tolerance * scale) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << error << " where the largest is " << scale;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TrainingSet training_set(const Communicator& comm, const Matrix& x, const Vector& labels) {
  const Vector mine = my_rows(comm, labels);
  return {distribute(comm, x), Outcome::of_labels({mine.begin(), mine.end()})};
}

Family logistic_family(const Communicator& comm, const Vector& labels, const Vector& weights) {
  return {comm, Logistic{my_rows(comm, labels), my_rows(comm, weights)}};
}

double tied_rule(const kernels::Batch& batch) {
  double loss = 0;
  std::ranges::fill(batch.residuals, kernels::Lanes{});
  for (Index r = 0; r < batch.count; ++r) {
    double sum = 0;
    for (const kernels::Lanes& column : batch.margins) sum += column[r];
    for (std::size_t k = 0; k < batch.margins.size(); ++k) {
      batch.residuals[k][r] = batch.margins[k][r] + sum;
      loss += batch.margins[k][r] * batch.residuals[k][r] / 2;
    }
  }
  return loss;
}

double tied_loss(const Matrix& margins) {
  return (margins.squaredNorm() + margins.rowwise().sum().squaredNorm()) / 2;
}

Matrix tied_residuals(const Matrix& margins) {
  return margins.colwise() + margins.rowwise().sum();
}

Vector dense_weights(const Fit& fit, Index features) {
  Vector weights = Vector::Zero(features + 1);
  for (const Term& term : fit.model.parts[0].terms) weights[term.feature] = term.weight;
  weights[features] = fit.model.parts[0].intercept;
  return weights;
}

Samples distribute_sparse(const Communicator& comm, const Matrix& whole) {
  const Matrix mine = my_rows(comm, whole);
  SparsePattern pattern(mine.cols());
  std::vector<double> values;
  for (Index i = 0; i < mine.rows(); ++i) {
    for (std::int32_t j = 0; j < mine.cols(); ++j) {
      if (mine(i, j) == 0) continue;
      pattern.add(j);
      values.push_back(mine(i, j));
    }
    pattern.end_row();
  }
  return Samples::all_of(comm, RowMatrix::sparse(pattern, values));
}

Matrix whole_of(const Design& design) {
  RowMajorMatrix mine(design.local_samples(), design.columns());
  design.copy_block({0, mine.rows()}, {0, mine.cols()}, mine.data());
  return gather_samples(design.comm(), mine);
}

}  // namespace cosift::test
