#include "engine/solvers/convoy_plan.h"

#include <algorithm>

namespace cosift {

// A joint pass for two costs about what their own passes do on packed columns.
bool repays_convoy(Sizes sizes, double readings) {
  return is_large(sizes) && readings >= 3;
}

namespace {

// A seat costs about a quarter of a pass. A fit that factors
// X'ZX leaves in any case, since all would hold those matrices at once.
Index few_features_for(Sizes sizes) {
  const bool factors_late = sizes.samples > 16 * largest_automatic_factor;
  return std::max(sizes.features() / 4, largest_automatic_factor / (factors_late ? 2 : 1));
}

}  // namespace

double seat_bytes(Sizes sizes, double ranks) {
  const double pairs = real(shared_history(sizes)) / ranks;
  return 8 * (real(sizes.columns) * (2 * pairs + 30) + 16 * real(sizes.samples) / ranks);
}

// Sixteen fill a cache line in single precision; more gain little.
Index seats_for(Sizes sizes, double matrix_bytes, double ranks) {
  const double allowance = matrix_bytes / ranks / 8 + 128e6;
  return static_cast<Index>(std::min(16.0, allowance / seat_bytes(sizes, ranks)));
}

std::shared_ptr<Convoy> convoy_for(const Communicator& comm, const RowMatrix& matrix, Sizes sizes,
                                   double readings) {
  if (!repays_convoy(sizes, readings)) return nullptr;
  Index seats = seats_for(sizes, real(comm.sum(matrix.bytes())), comm.size());
  if (seats < 3) return nullptr;
  // Sparse passes take eight vectors or sixteen.
  const bool is_sparse = comm.min(Index{matrix.is_sparse() ? 1 : 0}) > 0;
  if (is_sparse && seats > 8 && seats < 16) seats = 8;
  return std::make_shared<Convoy>(matrix, seats, few_features_for(sizes));
}

}  // namespace cosift
