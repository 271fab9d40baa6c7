#include <gtest/gtest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/graph/neighbour_graph.h"
#include "engine/matrix/partition.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

std::vector<Neighbour> by_brute_force(const Matrix& points, Index i, Index count) {
  std::vector<Neighbour> all;
  for (Index j = 0; j < points.rows(); ++j) {
    if (j != i) all.push_back({(points.row(i) - points.row(j)).squaredNorm(), j});
  }
  return first_of(sorted(all), count);
}

// Rounded points have many ties and duplicates; at the coarsest all are the same.
Matrix points_on_grid(Index rows, Index dimensions, double fineness) {
  return (normal_matrix(rows, dimensions, 1) * fineness).array().round();
}

TEST(Neighbours, TreeAndGramEqualBruteForce) {
  const auto comm = Communicator::world();
  const Range mine = comm.share_of(150);
  for (const double fineness : {0.0, 0.7, 2.0, 1000.0}) {
    for (const Index dimensions : {1, 2, 5}) {
      const Matrix points = points_on_grid(150, dimensions, fineness);
      const Neighbours in_tree = nearest_in_tree(comm, my_rows(comm, points), 6);
      const Neighbours by_gram = nearest_by_gram(product(points, points.transpose()), 6);
      for (const Index i : sequence(mine)) {
        EXPECT_TRUE(std::ranges::equal(in_tree.of(i - mine.begin), by_brute_force(points, i, 6)));
        EXPECT_TRUE(std::ranges::equal(by_gram.of(i), by_brute_force(points, i, 6)));
      }
    }
  }
}

TEST(NeighbourGraph, HasRowsOnTheSimplexAndMultipliesAsItsDenseLaplacian) {
  const auto comm = Communicator::world();
  for (const auto& [rows, fineness] : {std::pair{3, 100.0}, {60, 0.0}, {60, 1.0}, {60, 100.0}}) {
    const Matrix points = points_on_grid(rows, 2, fineness);
    const Range mine = comm.share_of(rows);
    const auto p = NeighbourProbabilities::of(
        nearest_in_tree(comm, my_rows(comm, points), std::min(6, rows - 1)), mine.begin);
    Matrix dense = Matrix::Zero(rows, rows);
    for (const Edge& edge : p.edges) dense(edge.from, edge.to) = edge.weight;
    comm.sum(entries(dense));
    EXPECT_GE(dense.minCoeff(), 0);
    EXPECT_EQ(dense.trace(), 0);
    EXPECT_TRUE(is_near(dense.rowwise().sum(), Vector::Ones(rows), 1e-14));
    const Matrix z = normal_matrix(rows, 3, 2);
    const Matrix actual =
        NeighbourGraph(comm, mine.size(), p.edges).laplacian_times(my_rows(comm, z));
    EXPECT_TRUE(is_near(gather_samples(comm, actual),
                        product(laplacian_of((dense + dense.transpose()) / 2), z), 1e-13));
  }
}

}  // namespace
}  // namespace cosift::test
