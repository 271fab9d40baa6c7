#pragma once

#include <vector>

#include "engine/families/likelihood.h"

namespace cosift {

/// Survival, by Cox's partial likelihood with Breslow's ties. The margin is a log hazard ratio, so
/// there is no intercept. Each distinct event time has a risk set: the samples that lasted as long.
/// The ranks share sums over those sets, never margins. All members but the first two are
/// collective.
struct Cox {
  Communicator comm;
  Vector times;
  Vector events;  ///< 1 for an event and 0 for a censored time.
  Vector weights;
  std::vector<double> event_times = {};  ///< Rising, over all ranks.
  Vector deaths = {};                    ///< The weight of the events at each.
  Indices last_set = {};                 ///< The last risk set that holds each sample, or −1.

  Traits traits() const { return {.typical_curvature = 0.5, .is_diagonal = false}; }
  Index samples() const { return times.size(); }

  static Cox of(const Communicator& comm, Vector times, Vector events, Vector weights = {});

  Cox subset(const Indices& positions) const {
    return of(comm, times(positions), events(positions), weights(positions));
  }
  Vector null_margins(const Communicator& /*comm*/) const { return Vector::Zero(1); }
  /// Sets the value and the residuals from the margins.
  void evaluate(Loss& loss) const;
  Matrix curvatures(const Loss& loss) const;
  MarginHessian hessian(const Loss& loss) const;

  /// Breslow's cumulative hazard at each event time, for a margin of zero.
  std::vector<double> baseline(const Matrix& margins) const;
};

}  // namespace cosift
