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

// Some of the weights of some features, and all of the fixed terms'.
struct WorkingSet {
  RidgeProblem problem;
  Indices places;  // Of those in a matrix with a row for each of the design's columns.
  Vector l1;
  Vector ridge;

  Sizes sizes() const { return {problem.design.samples(), std::ssize(places)}; }

  Matrix spread(const Vector& b) const {
    Matrix all = Matrix::Zero(problem.design.columns(), problem.family.columns());
    all.reshaped()(places) = b;
    return all;
  }

  // Adding a number to a fixed term in every class changes its prior alone, which coordinate
  // descent would take very long to notice.
  Vector centred(const Vector& b) const {
    if (problem.family.columns() == 1) return b;
    Matrix all = spread(b);
    auto fixed = all.bottomRows(problem.design.fixed_terms());
    fixed.colwise() -= Vector(fixed.rowwise().mean());
    return all.reshaped()(places);
  }
};

// The objective on a working set, times the sample count.
struct Point {
  Vector b;
  Loss loss;
  Vector gradient;  // With the ridge part.
  double value;

  static Point at(Vector b, const WorkingSet& set) {
    Loss loss = set.problem.family.at(set.problem.design, set.spread(b));
    const Vector pull = b.cwiseProduct(set.ridge);
    Vector gradient = loss.gradient.reshaped()(set.places);
    gradient += pull;
    const double value = loss.value + b.dot(pull) / 2 + set.l1.dot(b.cwiseAbs());
    return {std::move(b), std::move(loss), std::move(gradient), value};
  }

  double violation(const Vector& l1) const {
    if (b.size() == 0) return 0;
    const Array g = gradient;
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

// Collective. Σ w·(diag(μ) − μμ') ⊗ xx' over the samples, for the set's weights.
Matrix softmax_hessian(const WorkingSet& set, const Loss& loss) {
  constexpr Index height = 256;
  const Design& design = set.problem.design;
  const Softmax& softmax = std::get<Softmax>(set.problem.family.likelihood());
  const Index count = std::ssize(set.places);
  Matrix hessian = Matrix::Zero(count, count);
  for (Index top = 0; top < design.local_samples(); top += height) {
    RowMajorMatrix block(std::min(height, design.local_samples() - top), design.columns());
    design.copy_block({top, top + block.rows()}, {0, block.cols()}, block.data());
    const Array weights = softmax.weights.segment(top, block.rows());
    Matrix weighted = loss.residuals.middleRows(top, block.rows());
    for (Index i = 0; i < block.rows(); ++i) weighted(i, softmax.labels[top + i]) += weights[i];
    Matrix coupling(block.rows(), count);
    for (Index k = 0, first = 0; k < softmax.classes; ++k) {
      Indices own;
      for (Index e = first; e < count && set.places[e] / block.cols() == k; ++e)
        own.push_back(set.places[e] % block.cols());
      const Matrix x = block(Eigen::indexing::all, own);
      const Matrix scaled = weighted.col(k).asDiagonal() * x;
      hessian.block(first, first, x.cols(), x.cols()).noalias() += x.transpose() * scaled;
      coupling.middleCols(first, x.cols()) = scaled.array().colwise() * weights.max(1e-300).rsqrt();
      first += x.cols();
    }
    hessian.noalias() -= coupling.transpose() * coupling;
  }
  design.comm().sum(entries(hessian));
  return hessian;
}

QuadraticModel model_at(const Point& point, const WorkingSet& set) {
  const RidgeProblem& problem = set.problem;
  const Design& design = problem.design;
  const Matrix z = problem.family.curvatures(point.loss);
  const Vector ridge = set.ridge.array() + 1e-10;
  if (wants_exact_hessian(set.sizes())) {
    Matrix hessian = z.cols() > 1                     ? softmax_hessian(set, point.loss)
                     : takes_coupled_hessian(problem) ? coupled_hessian(problem, point.loss)
                                                      : column_gram(design, z);
    hessian.diagonal() += ridge;
    return QuadraticModel::dense(std::move(hessian));
  }
  const Matrix squares = design.weighted_squares(z);
  const Vector h = squares.reshaped()(set.places);
  Matrix factors = Matrix::Zero(h.size(), z.cols() > 1 ? 0 : problem.loadings.cols());
  if (factors.cols() > 0) factors.topRows(problem.loadings.rows()) = problem.loadings;
  factors.array().colwise() *= h.array().sqrt();
  return QuadraticModel::low_rank(h - factors.rowwise().squaredNorm() + ridge, factors);
}

bool minimise(const WorkingSet& set, double tolerance, Point& point, StopToken stop) {
  const RidgeProblem& problem = set.problem;
  const Communicator& comm = problem.design.comm();
  const bool is_exact = std::holds_alternative<Cox>(problem.family.likelihood())
                            ? takes_coupled_hessian(problem)
                            : wants_exact_hessian(set.sizes());
  QuadraticModel model;
  bool refresh = true;
  for (int steps = 0; steps < most_proximal_steps; ++steps) {
    const double violation = point.violation(set.l1);
    if (violation <= tolerance) return true;
    stop.check(comm);
    if (refresh) model = model_at(point, set);
    Vector target =
        comm.is_root()
            ? set.centred(model.minimise(point.b, point.gradient, set.l1, violation / 50))
            : point.b;
    comm.broadcast(entries(target));
    Point next = Point::at(target, set);
    // Near the optimum the objective is flat to rounding.
    const double highest = point.value + 1e-13 * std::abs(point.value);
    for (int halvings = 0; !(next.value <= highest); ++halvings) {
      if (halvings == most_halvings) return false;
      next = Point::at((point.b + next.b) / 2, set);
    }
    model.update(next.b - point.b, next.gradient - point.gradient);
    point = std::move(next);
    refresh =
        model.updates() == most_updates || (is_exact && point.violation(set.l1) > violation / 2);
  }
  return false;
}

}  // namespace

ElasticNetPath::ElasticNetPath(RidgeProblem problem, double alpha, StopToken stop,
                               PenaltyFactors factors)
    : problem_(std::move(problem)),
      alpha_(alpha),
      stop_(stop),
      factors_(std::move(factors)),
      coefficients_(Matrix::Zero(problem_.design.columns(), problem_.family.columns())) {
  const Design& design = problem_.design;
  for (Vector* list : {&factors_.of_size, &factors_.of_square}) {
    if (list->size() == 0) list->setOnes(design.features());
  }
  const Choice is_free = (factors_.of_size.array() == 0).replicate(1, coefficients_.cols());
  solve_on(is_free, 1, 1e-12);
  evaluate();
  first_loss_ = loss_;
  const Matrix penalised = is_free.select(0, pulls());
  lambda_ = largest_lambda_ =
      penalised.lpNorm<Eigen::Infinity>() / (alpha_ * real(design.samples()));
}

// How strongly the loss pulls at each weight, over the factor on its penalty.
Eigen::ArrayXXd ElasticNetPath::pulls() const {
  return gradient_.topRows(problem_.design.features()).array().abs().colwise() /
         factors_.of_size.array();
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

bool ElasticNetPath::solve_on(const Choice& chosen, double lambda, double tolerance) {
  const double penalty = lambda * real(problem_.design.samples());
  const Indices features = where(chosen.rows(), [&](Index j) { return chosen.row(j).any(); });
  const Indices columns = problem_.columns_with(features);
  WorkingSet set{problem_.keep(features), {}, {}, {}};
  std::vector<double> start;
  std::vector<double> l1;
  std::vector<double> ridge;
  for (Index k = 0; k < chosen.cols(); ++k) {
    for (Index row = 0; row < std::ssize(columns); ++row) {
      const Index j = columns[row];
      const bool is_fixed = j >= chosen.rows();
      if (!is_fixed && !chosen(j, k)) continue;
      set.places.push_back(k * std::ssize(columns) + row);
      start.push_back(coefficients_(j, k));
      l1.push_back(is_fixed ? 0 : penalty * alpha_ * factors_.of_size[j]);
      ridge.push_back(is_fixed ? 1 / problem_.variances[j]
                               : penalty * (1 - alpha_) * factors_.of_square[j]);
    }
  }
  set.l1 = to_vector(l1);
  set.ridge = to_vector(ridge);
  Point point = Point::at(to_vector(start), set);
  const bool converged = minimise(set, tolerance * penalty, point, stop_);
  coefficients_(columns, Eigen::indexing::all) = set.spread(point.b);
  return converged;
}

bool ElasticNetPath::move_to(double lambda, double tolerance) {
  if (lambda >= largest_lambda_) return true;
  const Index features = problem_.design.features();
  const double scale = alpha_ * real(problem_.design.samples());
  // The sequential strong rule guesses which features can enter. A Cox or softmax fit of wide data
  // starts with those that want to already: it needs its whole Hessian, and so a small working set.
  const double last = std::exchange(lambda_, lambda);
  const bool is_wide =
      !problem_.family.traits().is_diagonal && problem_.design.samples() < features;
  Choice working = coefficients_.topRows(features).array() != 0 ||
                   pulls() > scale * (is_wide ? lambda : 2 * lambda - last);
  while (true) {
    const bool converged = solve_on(working, lambda, tolerance);
    evaluate();
    const Choice wider = working || pulls() > scale * lambda * (1 + tolerance);
    if (wider.count() == working.count()) return converged;
    working = wider;
  }
}

}  // namespace cosift
