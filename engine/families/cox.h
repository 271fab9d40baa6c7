#pragma once

#include <vector>

#include "engine/families/likelihood.h"

namespace cosift {

/// Survival, by Cox's partial likelihood with Breslow's ties. The margin is a log hazard ratio, so
/// there is no intercept. Each distinct event time of a stratum has a risk set: its samples that
/// lasted as long. The ranks share sums over those sets, never margins. All members but the first
/// three are collective.
struct Cox {
  Communicator comm;
  Vector times;
  Vector events;  ///< 1 for an event and 0 for a censored time.
  Vector weights;
  std::vector<int> strata;
  Vector offsets;                        ///< Added to the margins.
  std::vector<double> event_times = {};  ///< Of the sets: by stratum, and rising within it.
  std::vector<int> set_strata = {};
  Vector deaths = {};     ///< The weight of the events of each set.
  Indices last_set = {};  ///< The last risk set that holds each sample, or −1.

  Traits traits() const { return {.typical_curvature = 0.5, .is_diagonal = false}; }
  Index samples() const { return times.size(); }
  /// Whether the next set is part of this one, as it is within a stratum.
  bool holds_next(Index set) const {
    return set + 1 < deaths.size() && set_strata[set + 1] == set_strata[set];
  }

  /// The lists with defaults may be empty.
  static Cox of(const Communicator& comm, Vector times, Vector events, Vector weights = {},
                std::vector<int> strata = {}, Vector offsets = {});

  Cox subset(const Indices& positions) const {
    return of(comm, times(positions), events(positions), weights(positions),
              pick(strata, positions), offsets(positions));
  }
  Vector null_margins(const Communicator& /*comm*/) const { return Vector::Zero(1); }
  /// Sets the value and the residuals from the margins.
  void evaluate(Loss& loss) const;
  Matrix curvatures(const Loss& loss) const;
  MarginHessian hessian(const Loss& loss) const;

  /// The sum of some values over each risk set.
  Vector totals_by_set(const Vector& values) const;
  /// Breslow's cumulative hazard at each set, for a margin and an offset of zero.
  std::vector<double> baseline(const Matrix& margins) const;
};

}  // namespace cosift
