#include "engine/graph/mds.h"

#include <algorithm>

#include "engine/solvers/lanczos.h"

namespace cosift {

Mds classical_mds(const Design& centred, Index dimensions, StopToken stop) {
  constexpr double least_share = 1e-6;
  // Values beyond those in use show the gap after them, but lie close together and cost many
  // passes.
  constexpr Index cheap_samples = 1024;
  constexpr Index shown_values = 10;
  const Index wanted =
      centred.samples() <= cheap_samples ? std::max(dimensions, shown_values) : dimensions;
  // Adding I makes the operator definite, whatever the rank of X.
  const EigenPairs pairs = largest_eigenpairs(
      centred.comm(),
      [&](const Matrix& v) -> Matrix { return centred.transpose_times(centred.times(v)) + v; },
      centred.columns(), std::min({wanted, centred.columns(), centred.samples() - 1}), stop);
  const Matrix coordinates = centred.times(pairs.vectors);
  Vector squares = coordinates.colwise().squaredNorm();
  centred.comm().sum(entries(squares));
  const Index rank = (squares.array() > least_share * least_share * squares[0]).count();
  const Index used = std::min(rank, dimensions);
  return {coordinates.leftCols(used), squares.head(used).cwiseSqrt(), squares.head(rank)};
}

}  // namespace cosift
