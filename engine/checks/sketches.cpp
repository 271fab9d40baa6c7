#include "engine/checks/sketches.h"

#include <algorithm>
#include <cmath>

#include "engine/checks/some_values.h"
#include "engine/matrix/fingerprint.h"

namespace cosift {
namespace {

using Sums = Eigen::Array<double, Sketches::size, 1>;

struct SketchWeights {
  std::vector<double> means;
  std::vector<double> weights;  // Zero for a gene that is not in use.
};

// Collective. From a few samples, on the root, so that any rank count gives the same.
SketchWeights sketch_weights(const Samples& samples, Index count) {
  const Matrix some = values_on_root(samples, evenly_spaced(sequence(count), 32), samples.features);
  SketchWeights made{std::vector<double>(samples.matrix.columns()),
                     std::vector<double>(samples.matrix.columns())};
  if (samples.comm.is_root()) {
    Array known = Array::Zero(some.rows());
    Array mean = known;
    Array squares = known;
    // Eigen 5's colwise() holds a reference, so it must not be given a temporary.
    for (const auto& column : some.colwise()) {
      const auto sample = column.array();
      known += (!sample.isNaN()).cast<double>();
      const Array step = sample.isNaN().select(0, sample - mean);
      mean += step / known.max(1);
      squares += step.square() * (1 - 1 / known.max(1));
    }
    // Standardising a gene that is seldom seen would let it outweigh all the others.
    std::vector<double> varying = to_list(squares);
    std::erase(varying, 0);
    const double floor = varying.empty() ? 1 : median_of(varying);
    for (Index k = 0; k < some.rows(); ++k) {
      const Index gene = samples.features[k];
      const bool is_odd = fingerprint(std::as_bytes(std::span(&gene, 1))) % 2 == 1;
      made.means[gene] = mean[k];
      made.weights[gene] = (is_odd ? -1 : 1) / std::sqrt(std::max(squares[k], floor));
    }
  }
  return {samples.comm.from_root(made.means), samples.comm.from_root(made.weights)};
}

// Few values, or mostly zeros, can be those of another sample by chance.
template <class T>
bool are_telling(std::span<T> values) {
  Index nonzero = 0;
  Index fractions = 0;
  return std::ranges::any_of(values, [&](T value) {
    nonzero += Index{std::abs(value) > 0};
    fractions += Index{value > std::floor(value)};
    return nonzero >= 20 || fractions >= Sketches::least_genes;
  });
}

template <class T>
void add_row(const RowMatrix& matrix, Index row, std::span<T> values, const SketchWeights& by,
             Sums& sums) {
  if (!matrix.is_sparse()) {
    const Eigen::Map<const Eigen::ArrayX<T>> x(values.data(), std::ssize(values));
    const Eigen::Map<const Array> weights(by.weights.data(), x.size());
    for (Index first = 0; first < x.size(); first += Sketches::size) {
      const Index width = std::min<Index>(Sketches::size, x.size() - first);
      double* out = sums.data();
      for (Index k = 0; k < width; ++k) out[k] += x[first + k] * weights[first + k];
    }
    if (!sums.hasNaN()) return;
    sums.setZero();
  }
  matrix.for_each_stored(row, [&](Index j, double value) {
    sums[j % Sketches::size] += (std::isnan(value) ? by.means[j] : value) * by.weights[j];
  });
}

}  // namespace

Sketches Sketches::of(const Samples& samples) {
  const Communicator& comm = samples.comm;
  const Index count = comm.sum(samples.local_count());
  const SketchWeights by = sketch_weights(samples, count);
  Sums centre = Sums::Zero();
  for (const Index j : samples.features) centre[j % size] += by.means[j] * by.weights[j];

  std::vector<std::uint64_t> prints;
  Points points(size, count <= most_points ? samples.local_count() : 0);
  for (Index i = 0; i < samples.local_count(); ++i) {
    Sums sums = Sums::Zero();
    bool is_telling = false;
    samples.matrix.with_row(samples.rows[i], [&](auto values) {
      add_row(samples.matrix, samples.rows[i], values, by, sums);
      is_telling = are_telling(values);
    });
    prints.push_back(is_telling ? fingerprint(std::as_bytes(entries(sums))) : 0);
    if (points.cols() > 0) points.col(i) = (sums - centre).cast<float>();
  }
  const std::vector<float> all = comm.gather(entries(points));
  return {comm.gather(std::span(prints)),
          Eigen::Map<const Points>(all.data(), size, std::ssize(all) / size),
          std::ssize(samples.features)};
}

}  // namespace cosift
