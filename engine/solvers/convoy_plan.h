#pragma once

#include <memory>

#include "engine/matrix/convoy.h"
#include "engine/solvers/solve_plan.h"

// When fits share their passes, and how many at a time.

namespace cosift {

/// Whether fits of these sizes gain by a convoy, if in turn they would read all rows so many times.
bool repays_convoy(Sizes sizes, double readings);

/// What a fit in a convoy holds on each of some ranks.
double seat_bytes(Sizes sizes, double ranks);

/// The fits that go together, beside a matrix of so many bytes in all.
Index seats_for(Sizes sizes, double matrix_bytes, double ranks);

/// Collective. For such fits on a matrix; or null, if they are better done in turn.
std::shared_ptr<Convoy> convoy_for(const Communicator& comm, const RowMatrix& matrix, Sizes sizes,
                                   double readings);

}  // namespace cosift
