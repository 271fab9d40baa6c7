#include "engine/matrix/correlation.h"

#include <algorithm>

#include "engine/base/random.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

// With this many rows a sketch gives a correlation of 0.65 to within 0.02, a seventh of its
// distance from the bar.
constexpr Index sketch_rows = 1024;
constexpr double bar = 0.5;
constexpr Index block_rows = 32;

// Adds each sample, with a random sign, to a random one of a few rows.
Eigen::MatrixXf sketched_correlations(const Design& design) {
  const Index first = local_range(design.comm(), design.local_samples()).begin;
  const RandomTable random(0, Stream::sketches);
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(design.features(), sketch_rows);
  Eigen::MatrixXf block(design.features(), block_rows);
  for (Index begin = 0; begin < design.local_samples(); begin += block_rows) {
    const Range rows{begin, std::min(begin + block_rows, design.local_samples())};
    design.copy_block(rows, {0, design.features()}, block.data());
    for (Index i = 0; i < rows.size(); ++i) {
      const Index slot = random.below(2 * sketch_rows, first + begin + i);
      sums.col(slot / 2) += (slot % 2 == 0 ? 1.0F : -1.0F) * block.col(i);
    }
  }
  Matrix sketch = sums.cast<double>();
  design.comm().sum(entries(sketch));
  sums = sketch.cast<float>();
  Eigen::MatrixXf lower = Eigen::MatrixXf::Zero(design.features(), design.features());
  if (design.comm().is_root()) lower.selfadjointView<Eigen::Lower>().rankUpdate(sums);
  const Eigen::VectorXf scales = lower.diagonal().cwiseMax(1e-20F).cwiseSqrt().cwiseInverse();
  lower = scales.asDiagonal() * lower * scales.asDiagonal();
  lower.diagonal().setZero();
  return lower;
}

}  // namespace

Matrix correlations(const Design& design) {
  return column_gram(design, Vector::Constant(design.local_samples(), 1 / real(design.samples())))
      .topLeftCorner(design.features(), design.features());
}

Matrix strong_correlations(const Design& design) {
  if (design.samples() < 8 * sketch_rows || design.features() < 128) return correlations(design);
  const Eigen::MatrixXf sizes = sketched_correlations(design).cwiseAbs();
  Eigen::VectorXf largest = sizes.colwise().maxCoeff();
  for (const auto& column : sizes.colwise()) largest = largest.cwiseMax(column);
  const Indices paired =
      design.comm().from_root(where(design.features(), [&](Index j) { return largest[j] > bar; }));
  Matrix strong = Matrix::Identity(design.features(), design.features());
  strong(paired, paired) = correlations(design.keep(paired));
  return strong;
}

}  // namespace cosift
