#include "engine/matrix/correlation.h"

#include "engine/base/random.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

// With this many rows a sketch gives a correlation of 0.65 to within 0.02, a seventh of its
// distance from the bar.
constexpr Index sketch_rows = 1024;
constexpr double bar = 0.5;

// Adds each sample, with a random sign, to a random one of a few rows.
Matrix sketched_correlations(const Design& design) {
  const Index first = local_range(design.comm(), design.local_samples()).begin;
  const RandomTable random(0, Stream::sketches);
  Matrix sketch = Matrix::Zero(design.features(), sketch_rows);
  Vector sample(design.features());
  for (Index i = 0; i < design.local_samples(); ++i) {
    design.copy_block({i, i + 1}, {0, design.features()}, sample.data());
    const Index slot = random.below(2 * sketch_rows, first + i);
    sketch.col(slot / 2) += (slot % 2 == 0 ? 1 : -1) * sample;
  }
  design.comm().sum(entries(sketch));
  const Vector lengths = sketch.rowwise().norm().cwiseMax(1e-100);
  sketch.array().colwise() /= lengths.array();
  Matrix lower = Matrix::Zero(design.features(), design.features());
  if (design.comm().is_root()) lower.selfadjointView<Eigen::Lower>().rankUpdate(sketch);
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
  const Matrix sizes = sketched_correlations(design).cwiseAbs();
  const Vector largest =
      sizes.rowwise().maxCoeff().cwiseMax(sizes.colwise().maxCoeff().transpose());
  const Indices paired =
      design.comm().from_root(where(design.features(), [&](Index j) { return largest[j] > bar; }));
  Matrix strong = Matrix::Identity(design.features(), design.features());
  strong(paired, paired) = correlations(design.keep(paired));
  return strong;
}

}  // namespace cosift
