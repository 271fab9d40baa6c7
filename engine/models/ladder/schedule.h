#pragma once

#include <array>
#include <vector>

#include "engine/models/ladder/held_out_folds.h"

// Which solves the descents go through, and on which rows. All of these are collective.

namespace cosift {

/// The factors g at which the first rung is solved. The lower rungs have 1.
constexpr std::array first_levels{1.0 / 512, 1.0 / 64, 1.0 / 8, 1.0};

/// Down to a rung of `last` genes, with no scoring.
Solves descend_to(Descents& descents, Index last, const Control& control);

struct ScoredSolves {
  Solves solves;
  std::vector<Rung> rungs;  ///< One for each solve.
};

/// Down to one gene.
ScoredSolves descend_and_score(Descents& descents, const HeldOutFolds& held_out,
                               const Control& control);

/// The same for very many samples. Only the fold is solved, and once a level or a rung is far
/// behind the best, the later ones are solved on a sample of its rows. If any of those might get a
/// weight, they are solved again on the whole fold.
ScoredSolves descend_with_sample(Descents& descents, const HeldOutFolds& held_out,
                                 const TrainingSet& sample, const Standardisation& units,
                                 const Control& control);

/// After that, fits the candidates that have a weight on all samples.
void refit_weighted(Descents& descents, Solves& solves, const std::vector<Rung>& rungs,
                    const Control& control);

}  // namespace cosift
