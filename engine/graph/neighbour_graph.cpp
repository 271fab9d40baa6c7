#include "engine/graph/neighbour_graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace cosift {

NeighbourProbabilities NeighbourProbabilities::of(const Neighbours& neighbours, Index first) {
  const Index k = neighbours.count - 1;
  NeighbourProbabilities p;
  for (Index i = 0; i < neighbours.samples(); ++i) {
    const auto nearest = neighbours.of(i).first(k);
    const double beyond = neighbours.of(i).back().distance;
    double total = 0;
    for (const Neighbour& other : nearest) total += beyond - other.distance;
    for (const Neighbour& other : nearest) {
      const double weight =
          total > 1e-12 * beyond ? (beyond - other.distance) / total : 1 / real(k);
      p.edges.push_back({first + i, other.sample, weight});
      p.penalty += total / 2 * weight * weight;
    }
  }
  return p;
}

NeighbourGraph::NeighbourGraph(Communicator comm, Index local_count, const std::vector<Edge>& edges)
    : comm_(std::move(comm)) {
  Indices ends = comm_.counts_of(local_count);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const Index first = ends[comm_.rank()] - local_count;
  const auto owner = [&](Index sample) {
    return std::ranges::upper_bound(ends, sample) - ends.begin();
  };

  std::vector<std::vector<Edge>> mirrored(comm_.size());
  edges_.reserve(2 * edges.size());
  for (const auto& [from, to, weight] : edges) {
    edges_.push_back({from, to, weight / 2});
    mirrored[owner(to)].push_back({to, from, weight / 2});
  }
  for (const auto& list : comm_.exchange(mirrored))
    edges_.insert(edges_.end(), list.begin(), list.end());

  // The graph is symmetric, so a rank needs exactly those of my rows that have an edge to it.
  std::ranges::stable_sort(edges_, {}, &Edge::to);
  std::vector<Indices> wanted_by(comm_.size());
  receive_counts_.resize(comm_.size());
  Index place = -1;
  Index last = -1;
  for (Edge& edge : edges_) {
    const Index rank = owner(edge.to);
    if (std::exchange(last, edge.to) != edge.to) {
      ++place;
      ++receive_counts_[rank];
    }
    edge = {edge.from - first, place, edge.weight};
    wanted_by[rank].push_back(edge.from);
  }
  for (Indices& rows : wanted_by) {
    rows = distinct(std::move(rows));
    send_counts_.push_back(std::ssize(rows));
    rows_to_send_.insert(rows_to_send_.end(), rows.begin(), rows.end());
  }
}

Matrix NeighbourGraph::laplacian_times(const Matrix& z) const {
  const Index width = z.cols();
  const auto in_values = [&](Indices counts) {
    for (Index& count : counts) count *= width;
    return counts;
  };
  const RowMajorMatrix mine = z;
  const RowMajorMatrix sent = mine(rows_to_send_, Eigen::indexing::all);
  RowMajorMatrix others(std::reduce(receive_counts_.begin(), receive_counts_.end()), width);
  comm_.all_to_all(entries(sent), in_values(send_counts_), entries(others),
                   in_values(receive_counts_));
  RowMajorMatrix product = RowMajorMatrix::Zero(z.rows(), width);
  for (const auto& [from, to, weight] : edges_) {
    for (Index k = 0; k < width; ++k) product(from, k) += weight * (mine(from, k) - others(to, k));
  }
  return product;
}

Matrix heat_kernel(const Neighbours& neighbours) {
  double width = 0;
  for (const Neighbour& other : neighbours.all)
    width += other.distance / real(neighbours.all.size());
  Matrix affinities = Matrix::Zero(neighbours.samples(), neighbours.samples());
  for (Index i = 0; i < neighbours.samples(); ++i) {
    for (const auto& [distance, j] : neighbours.of(i)) {
      // The floor keeps a far outlier attached.
      affinities(i, j) = affinities(j, i) =
          width > 0 ? std::max(std::exp(-distance / width), 1e-12) : 1;
    }
  }
  return affinities;
}

Matrix laplacian_of(const Matrix& affinities) {
  Matrix laplacian = -affinities;
  laplacian.diagonal() += affinities.rowwise().sum();
  return laplacian;
}

}  // namespace cosift
