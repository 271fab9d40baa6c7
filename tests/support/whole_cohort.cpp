#include "tests/support/whole_cohort.h"

#include <cmath>

#include "engine/solvers/decompositions.h"

namespace cosift::test {
namespace {

using Eigen::indexing::all;

// Classes and survival are both sums of −ln of a softmax: over a sample's margins, or over a risk
// set.
struct Choice {
  double weight;
  Index chosen;  // Among all margins.
  Vector logs;   // Of each margin's probability.
};

std::vector<Choice> choices_of(const WholeCohort& cohort, const Matrix& margins) {
  const Index n = margins.rows();
  const bool is_survival = cohort.outcome == OutcomeKind::survival;
  std::vector<Choice> choices;
  for (Index i = 0; i < n; ++i) {
    if (cohort.weights[i] == 0 || (is_survival && cohort.labels[i] == 0)) continue;
    Array logs = Array::Constant(margins.size(), -1e300);
    for (Index m = 0; m < margins.size(); ++m) {
      if (!is_survival && m % n == i) logs[m] = margins(m);
      if (is_survival && cohort.values[m] >= cohort.values[i] && cohort.weights[m] > 0)
        logs[m] = margins(m) + std::log(cohort.weights[m]);
    }
    logs -= logs.maxCoeff();
    logs -= std::log(logs.exp().sum());
    choices.push_back({cohort.weights[i], is_survival ? i : cohort.labels[i] * n + i, logs});
  }
  return choices;
}

Vector probabilities(const Choice& choice) {
  return choice.logs.unaryExpr([](double log) { return std::exp(log); });
}

}  // namespace

WholeCohort WholeCohort::of(OutcomeKind outcome, int classes, Index rows, Index columns, int seed) {
  WholeCohort cohort{outcome, classes, normal_matrix(rows, columns, seed).cwiseMax(0)};
  const Matrix noise = normal_matrix(rows, 3, seed + 1000);
  cohort.covariates = normal_matrix(rows, 2, seed + 2000);
  const Vector signal =
      2 * cohort.x.leftCols(3).rowwise().sum() + cohort.covariates.col(0) / 2 + noise.col(0);
  cohort.weights = noise.col(1).array().abs() + 0.2;
  cohort.weights[1] = 0;
  cohort.weights /= cohort.weights.mean();
  for (Index i = 0; i < rows; ++i) {
    const Index below = (signal.array() < signal[i]).count();
    cohort.labels.push_back(outcome == OutcomeKind::survival
                                ? (noise(i, 2) < 0.5 ? 1 : 0)
                                : static_cast<int>(below * classes / rows));
  }
  if (outcome == OutcomeKind::survival) cohort.values = (30 * (-signal.array() / 2).exp()).floor();
  if (outcome == OutcomeKind::continuous) cohort.values = signal;
  return cohort;
}

std::vector<WholeCohort> cohorts_of_each_kind(Index rows, Index columns) {
  return {WholeCohort::of(OutcomeKind::classes, 2, rows, columns),
          WholeCohort::of(OutcomeKind::classes, 4, rows, columns),
          WholeCohort::of(OutcomeKind::survival, 0, rows, columns),
          WholeCohort::of(OutcomeKind::continuous, 0, rows, columns)};
}

WholeCohort WholeCohort::rows(const Indices& positions) const {
  return {outcome,
          classes,
          x(positions, all),
          pick(labels, positions),
          values.size() > 0 ? values(positions) : Vector(),
          weights(positions) / weights(positions).mean(),
          covariates(positions, all)};
}

Outcome WholeCohort::as_outcome() const {
  Outcome whole =
      outcome == OutcomeKind::classes ? Outcome::of_labels(labels, classes) : Outcome{outcome};
  if (outcome == OutcomeKind::survival) whole.events = labels;
  if (outcome != OutcomeKind::classes)
    (outcome == OutcomeKind::survival ? whole.times : whole.responses) = to_list(values);
  whole.weights = to_list(weights);
  return whole;
}

TrainingSet WholeCohort::on(const Communicator& comm, bool sparse) const {
  TrainingSet set{sparse ? distribute_sparse(comm, x) : distribute<float>(comm, x),
                  as_outcome().subset(sequence(comm.share_of(x.rows())))};
  for (Index c = 0; c < covariates.cols(); ++c)
    set.covariates.push_back(to_list(my_rows(comm, covariates.col(c))));
  return set;
}

double WholeCohort::loss(const Matrix& margins) const {
  if (outcome == OutcomeKind::continuous)
    return weights.dot(Vector(margins - values).cwiseAbs2()) / 2;
  double total = 0;
  for (const Choice& choice : choices_of(*this, margins))
    total -= choice.weight * (choice.logs[choice.chosen] -
                              (outcome == OutcomeKind::survival ? std::log(choice.weight) : 0));
  return total;
}

Matrix WholeCohort::residuals(const Matrix& margins) const {
  if (outcome == OutcomeKind::continuous) return weights.cwiseProduct(margins - values);
  Vector total = Vector::Zero(margins.size());
  for (const Choice& choice : choices_of(*this, margins))
    total += choice.weight * (probabilities(choice) - Vector::Unit(total.size(), choice.chosen));
  return total.reshaped(margins.rows(), margins.cols());
}

Matrix WholeCohort::hessian(const Matrix& margins) const {
  if (outcome == OutcomeKind::continuous) return weights.asDiagonal();
  Matrix total = Matrix::Zero(margins.size(), margins.size());
  for (const Choice& choice : choices_of(*this, margins)) {
    const Vector p = probabilities(choice);
    total.diagonal() += choice.weight * p;
    const Indices possible = where(p.size(), [&](Index m) { return p[m] > 0; });
    total(possible, possible) -= choice.weight * product(p(possible), p(possible).transpose());
  }
  return total;
}

Matrix WholeCohort::ridge(const Matrix& a, const Vector& variances, const Matrix& offsets) const {
  const Index width = offsets.cols();
  Matrix blocks = Matrix::Zero(a.rows() * width, a.cols() * width);
  for (Index k = 0; k < width; ++k)
    blocks.block(k * a.rows(), k * a.cols(), a.rows(), a.cols()) = a;
  const Vector precisions = variances.cwiseInverse();
  const auto value = [&](const Matrix& b) {
    return loss(offsets + a * b) + precisions.dot(b.rowwise().squaredNorm()) / 2;
  };
  Matrix b = Matrix::Zero(a.cols(), width);
  for (int round = 0; round < 100 && b.size() > 0; ++round) {
    const Matrix margins = offsets + a * b;
    const Matrix gradient = a.transpose() * residuals(margins) + precisions.asDiagonal() * b;
    if (gradient.norm() < 1e-11) break;
    Matrix system = blocks.transpose() * hessian(margins) * blocks;
    system.diagonal() += precisions.replicate(width, 1);
    Matrix step = solve_square(system, gradient.reshaped()).reshaped(b.rows(), width);
    while (value(b - step) > value(b) + 1e-9) step /= 2;
    b -= step;
  }
  return b;
}

}  // namespace cosift::test
