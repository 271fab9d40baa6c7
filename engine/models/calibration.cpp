#include "engine/models/calibration.h"

#include <array>
#include <cmath>

#include "engine/families/logistic.h"
#include "engine/solvers/lbfgs.h"

namespace cosift {

std::pair<double, double> class_and_rest(const TrainingSet& training, int target) {
  std::array<double, 3> sums{0, 0, real(training.labels.size())};
  for (Index i = 0; i < std::ssize(training.labels); ++i)
    sums[training.labels[i] == target ? 0 : 1] += training.weight_of(i);
  training.samples.comm.sum(sums);
  const double scale = sums[2] / (sums[0] + sums[1]);
  return {sums[0] * scale, sums[1] * scale};
}

Calibration platt_calibration(const TrainingSet& training, const std::vector<double>& margins,
                              int target) {
  const Communicator& comm = training.samples.comm;
  const auto [members, others] = class_and_rest(training, target);
  const Index local = std::ssize(margins);
  Array weights(local);
  Array targets(local);
  for (Index i = 0; i < local; ++i) {
    weights[i] = training.weight_of(i);
    targets[i] = training.labels[i] == target ? (members + 1) / (members + 2) : 1 / (others + 2);
  }
  weights /= comm.sum(weights.sum());
  const double share = comm.sum((weights * targets).sum());
  const Calibration flat{0, std::log(share / (1 - share))};

  // Standardised margins make the two variables alike in scale.
  Array x = to_vector(margins);
  const double centre = comm.sum((weights * x).sum());
  const double scale = std::sqrt(comm.sum((weights * (x - centre).square()).sum()));
  if (scale < 1e-9) return flat;
  x = (x - centre) / scale;
  // The loss is convex, so the slope is positive exactly if it wants to rise from zero.
  if (comm.sum((weights * x * (targets - share)).sum()) <= 1e-12) return flat;

  double steepness = INFINITY;
  const Objective objective{
      [&](const Vector& at, Vector& gradient) {
        const Array odds = at[0] * x + at[1];
        const Array residuals = weights * (odds.unaryExpr(&sigmoid) - targets);
        Vector sums{{(residuals * x).sum(), residuals.sum(),
                     (weights * (odds.unaryExpr(&softplus) - targets * odds)).sum()}};
        comm.sum(entries(sums));
        gradient = sums.head(2);
        steepness = gradient.norm();
        return sums[2];
      },
      [&] { return steepness < 1e-11; }};
  const Vector best = minimise_lbfgs(comm, objective, Vector{{0.0, flat.offset}}).x;
  return {best[0] / scale, best[1] - best[0] * centre / scale};
}

}  // namespace cosift
