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
  NumberTables tables = {};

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

/// A model that is fitted part by part, on one standardised design.
class Parts {
 public:
  /// Collective. The training set must outlive it.
  explicit Parts(const TrainingSet& training);

  const Design& design() const { return design_; }
  Index count() const { return std::ssize(fit_.model.parts); }
  /// Collective.
  Family family(Index part) const;

  /// Collective. Puts a part's weights back on the input's scale.
  void set(Index part, const PartFit& fitted);
  const Fit& fit() const { return fit_; }

  /// Collective. Fits and sets each part in turn.
  Fit fit_each(const Control& control, const PartFitter& fit_part);

 private:
  const TrainingSet& training_;
  Standardisation units_;
  Design design_;
  Fit fit_;
};

/// The link that goes with a set's joint_family.
Link joint_link(const TrainingSet& set);

/// Collective. Gives a Cox model the baseline hazards of a set, from its family and its samples'
/// margins, which leave out any offset.
void set_baselines(LinearModel& model, const TrainingSet& set, const Family& family,
                   const Matrix& margins);

}  // namespace cosift
