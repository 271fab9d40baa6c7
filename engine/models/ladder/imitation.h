#pragma once

#include "engine/solvers/joint_lbfgs.h"

namespace cosift {

/// Collective. Chooses `count` of a fit's genes, one after another, to imitate its margins on the
/// samples that it learns from. Each is the one that most lowers the loss of a ridge regression of
/// those margins plus the null model's residuals, with the fixed terms taken out of both.
/// Those at the positions `included` go first. Returns their positions in the order chosen.
Indices imitating_genes(const LimitedMatrix& z, const Matrix& fixed_terms, const RidgeFit& model,
                        Index count, const Indices& included, StopToken stop);

}  // namespace cosift
