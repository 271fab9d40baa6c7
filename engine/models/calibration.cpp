#include "engine/models/calibration.h"

#include <array>
#include <cmath>

#include "engine/families/logistic.h"
#include "engine/models/standardisation.h"
#include "engine/solvers/lbfgs.h"

namespace cosift {
namespace {

constexpr double calibration_tolerance = 1e-11;

// Collective. Each sample's weight times its targets of 0 or 1 less Platt's smoothed ones, which
// deal a share of 1/(members + 2) out evenly to the other classes.
Matrix smoothing_of(const TrainingSet& training, const Vector& weights) {
  Vector members = Vector::Zero(training.outcome.class_count());
  for (Index i = 0; i < weights.size(); ++i) members[training.outcome.labels[i]] += weights[i];
  training.samples.comm.sum(entries(members));
  Matrix smoothing(weights.size(), training.outcome.class_count());
  for (Index i = 0; i < weights.size(); ++i) {
    const double dealt = weights[i] / (members[training.outcome.labels[i]] + 2);
    smoothing.row(i).setConstant(-dealt / (training.outcome.class_count() - 1));
    smoothing(i, training.outcome.labels[i]) = dealt;
  }
  return smoothing;
}

}  // namespace

std::pair<double, double> class_and_rest(const TrainingSet& training, int target) {
  std::array<double, 3> sums{0, 0, real(training.outcome.labels.size())};
  for (Index i = 0; i < std::ssize(training.outcome.labels); ++i)
    sums[training.outcome.labels[i] == target ? 0 : 1] += training.outcome.weight_of(i);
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
    weights[i] = training.outcome.weight_of(i);
    targets[i] =
        training.outcome.labels[i] == target ? (members + 1) / (members + 2) : 1 / (others + 2);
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

  const auto objective = [&](const Vector& at, Vector& gradient) {
    const Array odds = at[0] * x + at[1];
    const Array residuals = weights * (odds.unaryExpr(&sigmoid) - targets);
    Vector sums{{(residuals * x).sum(), residuals.sum(),
                 (weights * (odds.unaryExpr(&softplus) - targets * odds)).sum()}};
    comm.sum(entries(sums));
    gradient = sums.head(2);
    return sums[2];
  };
  const Vector best =
      minimise_lbfgs(objective, comm, Vector{{0.0, flat.offset}}, calibration_tolerance);
  return {best[0] / scale, best[1] - best[0] * centre / scale};
}

std::vector<Calibration> softmax_calibration(const TrainingSet& training,
                                             const std::vector<std::vector<double>>& margins) {
  const Communicator& comm = training.samples.comm;
  const Index classes = training.outcome.class_count();
  const Family family = joint_family(training);
  const Matrix smoothing = smoothing_of(training, family.weights());
  const double samples = real(comm.sum(smoothing.rows()));

  // Standardised margins make the variables alike in scale.
  Matrix x(smoothing.rows(), classes);
  for (Index k = 0; k < classes; ++k) x.col(k) = to_vector(margins[k]);
  Eigen::RowVectorXd centres = x.colwise().sum() / samples;
  comm.sum(entries(centres));
  x.rowwise() -= centres;
  x.colwise() -= Vector(x.rowwise().mean());
  const double deviation = std::sqrt(comm.sum(x.squaredNorm()) / samples);
  const double factor = deviation < 1e-9 ? 0 : 1 / deviation;

  // The offsets, then the slope.
  const auto best_for = [&](const Matrix& scores) {
    const auto objective = [&](const Vector& at, Vector& gradient) {
      const Loss loss = family.at((at[classes] * scores).rowwise() + at.head(classes).transpose());
      const Matrix residuals = loss.residuals + smoothing;
      Vector sums(classes + 2);
      sums << residuals.colwise().sum().transpose(), residuals.cwiseProduct(scores).sum(),
          smoothing.cwiseProduct(loss.margins).sum();
      comm.sum(entries(sums));
      gradient = sums.head(classes + 1) / samples;
      return (loss.value + sums[classes + 1]) / samples;
    };
    return minimise_lbfgs(objective, comm, Vector::Zero(classes + 1), calibration_tolerance);
  };
  Vector best = best_for(factor * x);
  if (best[classes] < 0) best = best_for(0 * x);
  const double slope = factor * best[classes];
  std::vector<Calibration> calibrations;
  for (Index k = 0; k < classes; ++k) calibrations.push_back({slope, best[k] - slope * centres[k]});
  return calibrations;
}

}  // namespace cosift
