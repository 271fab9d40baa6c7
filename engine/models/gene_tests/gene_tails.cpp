#include "engine/models/gene_tests/gene_tails.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>

namespace cosift {

GeneHistograms::GeneHistograms(Indices genes)
    : genes_(std::move(genes)), bins_(genes_.size() * width) {}

void GeneHistograms::add(const Samples& samples, const Vector& centres, const Vector& deviations) {
  const RowMatrix& matrix = samples.matrix;
  Indices used;
  std::ranges::set_intersection(genes_, samples.features, std::back_inserter(used));
  const Indices places = positions_in(genes_, used);
  const Array shifts = centres(used);
  const Array scales = deviations(used).cwiseInverse();
  if (matrix.is_sparse()) {
    const std::vector<std::int32_t> among_used = places_among(used, matrix.columns());
    Array zeros = Array::Constant(shifts.size(), real(samples.local_count()));
    for (const Index row : samples.rows) {
      matrix.for_each_stored(row, [&](Index column, double value) {
        const Index k = among_used[column];
        if (k < 0) return;
        add_to_histogram(of(places[k]), (value - shifts[k]) * scales[k]);
        --zeros[k];
      });
    }
    for (Index k = 0; k < zeros.size(); ++k)
      add_to_histogram(of(places[k]), -shifts[k] * scales[k], zeros[k]);
    return;
  }
  // A tile's histograms stay in the first cache, and its rows in the second.
  constexpr Index tile_genes = 48;
  constexpr Index tile_rows = 256;
  using Tile = Eigen::Array<double, Eigen::Dynamic, 1, 0, tile_genes>;
  for (Index top = 0; top < samples.local_count(); top += tile_rows) {
    const Index height = std::min(tile_rows, samples.local_count() - top);
    for (Index first = 0; first < shifts.size(); first += tile_genes) {
      const Index count = std::min(tile_genes, shifts.size() - first);
      Tile values(count);
      for (const Index row : std::span(samples.rows).subspan(top, height)) {
        matrix.read(row, std::span(used).subspan(first, count), values.data());
        values = (values - shifts.segment(first, count)) * scales.segment(first, count);
        const Tile slots = histogram_place(values, width);
        for (Index k = 0; k < count; ++k) {
          ValueBin& bin = bins_[places[first + k] * width + static_cast<Index>(slots[k])];
          ++bin.count;
          bin.sum += values[k];
        }
      }
    }
  }
}

void GeneHistograms::sum_over(const Communicator& comm) {
  comm.sum(std::span(&bins_[0].count, 2 * bins_.size()));
}

Matrix saddlepoint_deviates(const Communicator& comm, Matrix z,
                            const std::vector<ScoreDistribution>& distributions,
                            const std::function<void(GeneHistograms&)>& fill) {
  constexpr double significant = 1.959963984540054;
  constexpr Index genes_at_once = 16384;  // Their histograms take 8 MB.
  const Indices wanted = comm.from_root(
      where(z.rows(), [&](Index j) { return z.row(j).cwiseAbs().maxCoeff() > significant; }));
  for (Index first = 0; first < std::ssize(wanted); first += genes_at_once) {
    const Index count = std::min(genes_at_once, std::ssize(wanted) - first);
    GeneHistograms histograms(pick(wanted, sequence({first, first + count})));
    fill(histograms);
    histograms.sum_over(comm);
    Matrix deviates = Matrix::Zero(count, z.cols());
    const Range mine = comm.share_of(count);
    for (Index part = 0; part < z.cols(); ++part) {
      for (Index k = mine.begin; k < mine.end; ++k) {
        const double score = z(wanted[first + k], part);
        deviates(k, part) = std::abs(score) > significant
                                ? distributions[part].deviate(histograms.of(k), score)
                                : score;
      }
    }
    comm.sum(entries(deviates));
    z(histograms.genes(), Eigen::indexing::all) = deviates;
  }
  return z;
}

}  // namespace cosift
