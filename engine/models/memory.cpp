#include "engine/models/memory.h"

#include <algorithm>
#include <cmath>

#include "engine/solvers/solve_plan.h"

namespace cosift {

double Shape::square_bytes() const {
  return 8 * std::pow(std::min({samples, genes, real(largest_automatic_factor)}), 2);
}

Memory usual_memory(const Params& /*params*/, const Shape& shape) {
  const double factored = real(largest_automatic_factor);
  const double history = shape.samples > factored ? 128 / shape.ranks + 90 : 0;
  return {.solving = 4 * shape.square_bytes() +
                     8 * (25 * shape.local_samples() + (30 + history) * shape.genes),
          // ColumnStore's allowance, which a copy of over half the columns does not get.
          .copied = std::min(shape.local_bytes() / 2, shape.local_bytes() / 5 + 64e6),
          .terms = shape.parts * std::min({shape.genes, shape.samples, factored})};
}

}  // namespace cosift
