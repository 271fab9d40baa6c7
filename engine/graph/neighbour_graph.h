#pragma once

#include <vector>

#include "engine/graph/neighbours.h"
#include "engine/parallel/communicator.h"

namespace cosift {

/// An entry P_ij, by the samples' positions among all.
struct Edge {
  Index from;
  Index to;
  double weight;
};

/// Neighbour probabilities P that minimise Σ_j d_ij P_ij + λ_i P_ij² over each row's simplex, with
/// λ_i as large as leaves k of them above zero.
struct NeighbourProbabilities {
  std::vector<Edge> edges;
  double penalty = 0;  ///< Σ λ_i P_ij² over those edges.

  /// From k + 1 neighbours of the samples numbered from `first` on.
  static NeighbourProbabilities of(const Neighbours& neighbours, Index first);
};

/// The symmetric graph (P + P')/2, each rank holding the edges of its own samples.
class NeighbourGraph {
 public:
  /// Collective. `edges` start at this rank's samples, of which there are `local_count`.
  NeighbourGraph(Communicator comm, Index local_count, const std::vector<Edge>& edges);

  /// Collective. LZ, for this rank's rows. Only rows that an edge needs are sent.
  Matrix laplacian_times(const Matrix& z) const;

 private:
  Communicator comm_;
  std::vector<Edge> edges_;  // From a local row to a place among the rows that are received.
  Indices rows_to_send_;     // Rank after rank, this one included.
  Indices send_counts_;
  Indices receive_counts_;
};

/// Affinities exp(−d/t), with t the mean squared distance to a neighbour, between the samples of
/// which either has the other as a neighbour.
Matrix heat_kernel(const Neighbours& neighbours);

/// Degrees minus affinities.
Matrix laplacian_of(const Matrix& affinities);

}  // namespace cosift
