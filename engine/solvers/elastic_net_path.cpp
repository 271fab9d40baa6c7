#include "engine/solvers/elastic_net_path.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/matrix/gram.h"
#include "engine/solvers/quadratic_model.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

namespace {

constexpr int most_proximal_steps = 1000;
constexpr int most_halvings = 40;
constexpr Index most_updates = 30;

// What a perfect fit leaves. Tied events share their risk set's probability.
double saturated_loss(const Family& family) {
  const Cox* cox = std::get_if<Cox>(&family.likelihood());
  return cox == nullptr ? 0 : (cox->deaths.array() * cox->deaths.array().log()).sum();
}

// The objective on a working set, times the sample count.
struct Point {
  Vector b;
  Loss smooth;  // With the ridge part.
  double value;

  static Point at(Vector b, const RidgeProblem& problem, const Vector& l1) {
    Loss smooth = problem.family.at(problem.design, b);
    const Vector pull = b.cwiseQuotient(problem.variances);
    smooth.gradient += pull;
    const double value = smooth.value + b.dot(pull) / 2 + l1.dot(b.cwiseAbs());
    return {std::move(b), std::move(smooth), value};
  }

  double violation(const Vector& l1) const {
    if (b.size() == 0) return 0;
    const Array g = smooth.gradient;
    return (b.array() == 0)
        .select(g.abs() - l1.array(), (g + b.array().sign() * l1.array()).abs())
        .maxCoeff();
  }
};

// Cox's Hessian couples the samples, and X'ZX has only its diagonal. The whole needs a copy of the
// columns, which pays where they are few or almost fit the times; elsewhere the updates mend X'ZX.
bool takes_coupled_hessian(const RidgeProblem& problem) {
  constexpr Index most_copied = Index{1} << 20;
  return !problem.family.traits().is_diagonal && wants_exact_hessian(problem.sizes()) &&
         problem.design.samples() * problem.design.columns() <= most_copied;
}

// Collective.
Matrix coupled_hessian(const RidgeProblem& problem, const Loss& loss) {
  RowMajorMatrix x(problem.design.local_samples(), problem.design.columns());
  problem.design.copy_block({0, x.rows()}, {0, x.cols()}, x.data());
  const Matrix zx = problem.family.hessian(loss)(x);
  Matrix hessian = Matrix::Zero(x.cols(), x.cols());
  if (x.rows() > 0) hessian.noalias() = x.transpose() * zx;
  problem.design.comm().sum(entries(hessian));
  return hessian;
}

QuadraticModel model_at(const Point& point, const RidgeProblem& problem) {
  const Design& design = problem.design;
  const Vector z = problem.family.curvatures(point.smooth);
  const Vector ridge = problem.variances.cwiseInverse().array() + 1e-10;
  if (wants_exact_hessian(Sizes::of(design))) {
    Matrix hessian = takes_coupled_hessian(problem) ? coupled_hessian(problem, point.smooth)
                                                    : column_gram(design, z);
    hessian.diagonal() += ridge;
    return QuadraticModel::dense(std::move(hessian));
  }
  const Vector h = design.weighted_squares(z);
  Matrix factors = Matrix::Zero(design.columns(), problem.loadings.cols());
  factors.topRows(problem.loadings.rows()) = problem.loadings;
  factors.array().colwise() *= h.array().sqrt();
  return QuadraticModel::low_rank(h - factors.rowwise().squaredNorm() + ridge, factors);
}

bool minimise(const RidgeProblem& problem, const Vector& l1, double tolerance, Point& point,
              StopToken stop) {
  const Communicator& comm = problem.design.comm();
  const bool is_exact = problem.family.traits().is_diagonal ? wants_exact_hessian(problem.sizes())
                                                            : takes_coupled_hessian(problem);
  QuadraticModel model;
  bool refresh = true;
  for (int steps = 0; steps < most_proximal_steps; ++steps) {
    const double violation = point.violation(l1);
    if (violation <= tolerance) return true;
    stop.check(comm);
    if (refresh) model = model_at(point, problem);
    Vector target = comm.is_root()
                        ? model.minimise(point.b, point.smooth.gradient, l1, violation / 50)
                        : point.b;
    comm.broadcast(entries(target));
    Point next = Point::at(target, problem, l1);
    // Near the optimum the objective is flat to rounding.
    const double highest = point.value + 1e-13 * std::abs(point.value);
    for (int halvings = 0; !(next.value <= highest); ++halvings) {
      if (halvings == most_halvings) return false;
      next = Point::at((point.b + next.b) / 2, problem, l1);
    }
    model.update(next.b - point.b, next.smooth.gradient - point.smooth.gradient);
    point = std::move(next);
    refresh = model.updates() == most_updates || (is_exact && point.violation(l1) > violation / 2);
  }
  return false;
}

}  // namespace

ElasticNetPath::ElasticNetPath(RidgeProblem problem, double alpha, StopToken stop)
    : problem_(std::move(problem)),
      alpha_(alpha),
      stop_(stop),
      coefficients_(Vector::Zero(problem_.design.columns())) {
  const Design& design = problem_.design;
  solve_on({}, 1, 1e-12);
  evaluate();
  first_loss_ = loss_;
  lambda_ = largest_lambda_ = gradient_.head(design.features()).lpNorm<Eigen::Infinity>() /
                              (alpha_ * real(design.samples()));
}

double ElasticNetPath::explained() const {
  const double least = saturated_loss(problem_.family);
  return 1 - (loss_ - least) / (first_loss_ - least);
}

void ElasticNetPath::evaluate() {
  stop_.check(problem_.design.comm());
  const Loss loss = problem_.family.at(problem_.design, coefficients_);
  loss_ = loss.value;
  gradient_ = loss.gradient;
}

bool ElasticNetPath::solve_on(const Indices& features, double lambda, double tolerance) {
  const double penalty = lambda * real(problem_.design.samples());
  const Indices columns = problem_.columns_with(features);
  RidgeProblem working = problem_.keep(features);
  working.variances.head(features.size())
      .setConstant(alpha_ < 1 ? 1 / (penalty * (1 - alpha_)) : INFINITY);
  Vector l1 = Vector::Zero(working.design.columns());
  l1.head(features.size()).setConstant(penalty * alpha_);
  Point point = Point::at(coefficients_(columns), working, l1);
  const bool converged = minimise(working, l1, tolerance * penalty, point, stop_);
  coefficients_(columns) = point.b;
  return converged;
}

bool ElasticNetPath::move_to(double lambda, double tolerance) {
  if (lambda >= largest_lambda_) return true;
  const Index features = problem_.design.features();
  const double scale = alpha_ * real(problem_.design.samples());
  // The sequential strong rule guesses which features can enter. A Cox fit of wide data starts with
  // those that want to already: it needs its whole Hessian, and so a small working set.
  const double last = std::exchange(lambda_, lambda);
  const bool is_wide_cox =
      !problem_.family.traits().is_diagonal && problem_.design.samples() < features;
  const double guess = scale * (is_wide_cox ? lambda : 2 * lambda - last);
  Indices working = where(
      features, [&](Index j) { return coefficients_[j] != 0 || std::abs(gradient_[j]) > guess; });
  while (true) {
    const bool converged = solve_on(working, lambda, tolerance);
    evaluate();
    const Indices wider = where(features, [&](Index j) {
      return std::abs(gradient_[j]) > scale * lambda * (1 + tolerance) ||
             std::ranges::binary_search(working, j);
    });
    if (wider.size() == working.size()) return converged;
    working = wider;
  }
}

}  // namespace cosift
