#pragma once

#include <functional>

#include "engine/models/method.h"
#include "engine/models/standardisation.h"
#include "engine/solvers/laplace.h"

namespace cosift {

/// Collective. How many have a weight above zero.
double weighted_samples(const Communicator& comm, const Family& family);

/// One part of a model on a standardised design, with a value for each of its columns.
struct PartFit {
  Design design;
  Vector coefficients;
  Vector std_errors;
  bool converged = true;
  double freedom = INFINITY;  ///< Of the noise's variance, if that is estimated.
  double lambda = NAN;
  PartDetails details = {};

  /// Collective. The posterior's mode and standard deviations.
  static PartFit of(const RidgeProblem& problem, const WarmStart& start, Route route,
                    const Control& control);
};

/// Collective. The family has one column.
using PartFitter =
    std::function<PartFit(const Design& design, const Family& family, const Control& control)>;

/// More than two classes have a part each, against the rest; any other outcome has one.
int part_count(const TrainingSet& training);

/// Collective. The likelihood of one of those.
Family part_family(const TrainingSet& training, int part, ResponseScale response = {});

/// Collective. Standardises, fits each part, and puts the weights back on the input's scale.
Fit fit_by_parts(const TrainingSet& training, const Control& control, const PartFitter& fit_part);

/// Collective. Gives the fitter for all parts on a design, after any work that they have in common.
using PartPlanner = std::function<PartFitter(const Design& design)>;

/// Collective. As fit_by_parts, for a method whose time goes into passes over all features. Large
/// parts share those passes with each other; a lone one does with its training set's convoy.
Fit fit_side_by_side(const TrainingSet& training, const Control& control, const PartPlanner& plan);

/// Collective. The same set, with a convoy if its fits on so many folds would gain by one.
TrainingSet with_fold_convoy(TrainingSet set, Index folds);

/// The link that goes with a set's joint_family.
Link joint_link(const TrainingSet& set);

/// Collective. Of a Cox family, whose samples have the given risks.
BaselineHazard baseline_hazard(const Family& family, const Matrix& risks);

}  // namespace cosift
