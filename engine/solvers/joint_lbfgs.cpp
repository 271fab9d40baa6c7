#include "engine/solvers/joint_lbfgs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <list>
#include <utility>
#include <vector>

#include "engine/base/rounding.h"
#include "engine/solvers/lbfgs_history.h"

namespace cosift {
namespace {

constexpr Index remembered_steps = 6;
constexpr Index most_rough_steps = 50;
constexpr Index most_exact_steps = 20'000;
constexpr double solved_gradient = 1e-8;
constexpr double line_accuracy = 0.02;
// Two sums over samples steer the search and are not exact: the step's length, and the fixed terms'
// gradient. Rounded to this, they too are the same at any rank count.
constexpr int steering_bits = 12;

// One fit's search. It runs on u = b/√(first inverse Hessian), laid out as the genes' weights and
// then the fixed terms'. All ranks hold u, and take each decision from a sum that they share.
class Search {
 public:
  // Collective. `gene_margins` are those of the fit's coefficients.
  Search(const Communicator& comm, const Matrix& fixed, RidgeFit& fit, const Matrix& gene_margins)
      : comm_(comm),
        fixed_(fixed),
        fit_(fit),
        scales_(fit.variances.cwiseSqrt()),
        fixed_scale_(std::sqrt(fit.fixed_step)),
        fixed_precision_(fit.fixed_step / fit.fixed_variance),
        point_(fit.coefficients.of_genes.size() + fit.coefficients.of_fixed.size()),
        gradient_(point_.size()),
        history_(Communicator::self(), point_.size(), remembered_steps) {
    of_genes(point_) = fit.coefficients.of_genes.array().colwise() / scales_;
    of_fixed(point_) = fit.coefficients.of_fixed / fixed_scale_;
    gradient_ = point_;
    loss_ =
        fit.family.at(fit.offsets + gene_margins + fixed.lazyProduct(fit.coefficients.of_fixed));
    penalty_ = comm.from_root(prior_product(point_, point_) / 2);
    counted_residuals_.setZero(loss_.residuals.rows(), loss_.residuals.cols());
  }

  // The residuals that the gradient does not count yet. What rounding leaves of them is thus made
  // up for in the next step.
  LimitedMatrix::Operand new_residuals() {
    operand_ = loss_.residuals - counted_residuals_;
    return {&fit_.genes, &operand_};
  }

  // Collective. Takes Z' times those, and says whether there is anywhere to go.
  bool update_gradient(const Matrix& gene_products) {
    counted_residuals_ += operand_;
    Matrix fixed_products = fixed_.transpose().lazyProduct(loss_.residuals);
    comm_.sum(entries(fixed_products));
    change_.resize(point_.size());
    of_genes(change_) = gene_products.array().colwise() * scales_;
    if (steps_ > 0) of_genes(change_) += of_genes(step_);
    of_fixed(change_) = (fixed_scale_ * fixed_products + fixed_precision_ * of_fixed(point_))
                            .unaryExpr([](double x) { return with_bits(x, steering_bits); }) -
                        of_fixed(gradient_);
    gradient_ += change_;
    if (steps_ > 0 && step_.dot(change_) > 0) history_.add(step_, change_);
    return comm_.from_root(gradient_.norm() > solved_gradient);
  }

  // The genes' part of the next direction.
  LimitedMatrix::Operand direction() {
    step_ = history_.times(gradient_);
    of_fixed(step_) *= -1;
    operand_ = of_genes(step_).array().colwise() * (-scales_).eval();
    return {&fit_.genes, &operand_};
  }

  // Collective. Takes Z times that, goes to the minimum along it, and says whether to go on.
  bool advance(Matrix along, double tolerance) {
    of_genes(step_) = operand_.array().colwise() * scales_.inverse().eval();
    for (Index k = 0; k < along.cols(); ++k) {
      for (Index t = 0; t < fixed_.cols(); ++t)
        along.col(k) += fixed_scale_ * of_fixed(step_)(t, k) * fixed_.col(t);
    }
    const auto [slope, curvature] =
        comm_.from_root(std::array{prior_product(point_, step_), prior_product(step_, step_)});
    const double before = loss_.value + penalty_;
    const double length = search_line(along, slope, curvature);
    step_ *= length;
    point_ += step_;
    penalty_ += length * (slope + length * curvature / 2);
    ++steps_;
    if (length == 0 || steps_ == (tolerance > 0 ? most_rough_steps : most_exact_steps))
      return false;
    const double after = loss_.value + penalty_;
    const bool is_small =
        tolerance > 0 && before - after < tolerance * std::min(after, fit_.null_loss - after);
    return !std::exchange(was_small_, is_small) || !is_small;
  }

  bool ran_out_of_steps() const { return steps_ == most_exact_steps; }

  void finish() {
    fit_.coefficients = {of_genes(point_).array().colwise() * scales_,
                         fixed_scale_ * of_fixed(point_)};
    fit_.margins = loss_.margins - fit_.offsets;
  }

 private:
  Eigen::Map<Matrix> of_genes(Vector& all) const {
    return {all.data(), scales_.size(), fit_.offsets.cols()};
  }

  Eigen::Map<Matrix> of_fixed(Vector& all) const {
    return {all.data() + scales_.size() * fit_.offsets.cols(), fixed_.cols(), fit_.offsets.cols()};
  }

  double prior_product(const Vector& a, const Vector& b) const {
    const Index fixed = fit_.coefficients.of_fixed.size();
    return a.head(a.size() - fixed).dot(b.head(b.size() - fixed)) +
           fixed_precision_ * a.tail(fixed).dot(b.tail(fixed));
  }

  // Collective. Moves the loss to where the objective's slope is 2% of what it is here, by a Newton
  // step and then secants, and returns how far that is. It needs no pass over Z.
  double search_line(const Matrix& along, double prior_slope, double prior_curvature) {
    constexpr int most_probes = 40;
    constexpr double longest_leap = 100;
    const auto slope_at = [&](double length, const Loss& loss) {
      return comm_.sum(loss.residuals.cwiseProduct(along).sum()) + prior_slope +
             length * prior_curvature;
    };
    const double first_slope = slope_at(0, loss_);
    if (!(first_slope < 0)) return 0;
    const double curvature = fit_.family.curvature_along(loss_, along) + prior_curvature;
    const double newton = -first_slope / std::max(curvature, prior_curvature);
    const Matrix start = std::move(loss_.margins);
    struct Probe {
      double length, slope;
    };
    Probe last{0, first_slope};
    double low = 0;
    double high = INFINITY;
    for (double length = with_bits(std::min(newton, longest_leap), steering_bits), probes = 1;;
         ++probes) {
      loss_ = fit_.family.at(start + length * along);
      const double slope = slope_at(length, loss_);
      if (std::abs(slope) <= -line_accuracy * first_slope || probes == most_probes) return length;
      (slope < 0 ? low : high) = length;
      double next = length - slope * (length - last.length) / (slope - last.slope);
      const bool is_within = next > low && next < std::min(high, longest_leap * length);
      if (!is_within) next = std::isinf(high) ? longest_leap * length : (low + high) / 2;
      last = {length, slope};
      next = with_bits(next, steering_bits);
      if (next == length) return length;
      length = next;
    }
  }

  const Communicator& comm_;
  const Matrix& fixed_;
  RidgeFit& fit_;
  Array scales_;
  double fixed_scale_;
  double fixed_precision_;  // The prior's, in u. That of a gene is 1.
  Vector point_;
  Vector gradient_;
  Vector step_;
  Vector change_;  // Of the gradient, over that step.
  LbfgsHistory history_;
  Loss loss_;
  double penalty_ = 0;
  Matrix counted_residuals_;
  Matrix operand_;
  Index steps_ = 0;
  bool was_small_ = false;
};

}  // namespace

bool minimise_together(const LimitedMatrix& z, const Matrix& fixed_terms, std::span<RidgeFit> fits,
                       double tolerance, StopToken stop) {
  std::vector<LimitedMatrix::Operand> operands;
  for (RidgeFit& fit : fits) operands.push_back({&fit.genes, &fit.coefficients.of_genes});
  std::vector<Matrix> products = z.times(operands);
  std::list<Search> searches;
  for (std::size_t k = 0; k < fits.size(); ++k)
    searches.emplace_back(z.comm(), fixed_terms, fits[k], products[k]);

  bool converged = true;
  const auto operands_of = [&](LimitedMatrix::Operand (Search::*operand)()) {
    operands.clear();
    for (Search& search : searches) operands.push_back((search.*operand)());
    return std::span(operands);
  };
  const auto hand_out = [&](std::vector<Matrix> results, auto goes_on) {
    auto result = results.begin();
    searches.remove_if([&](Search& search) {
      if (goes_on(search, std::move(*result++))) return false;
      search.finish();
      converged = converged && !search.ran_out_of_steps();
      return true;
    });
  };
  while (!searches.empty()) {
    stop.check(z.comm());
    hand_out(z.transpose_times(operands_of(&Search::new_residuals)),
             [](Search& search, const Matrix& sums) { return search.update_gradient(sums); });
    hand_out(z.times(operands_of(&Search::direction)), [&](Search& search, Matrix along) {
      return search.advance(std::move(along), tolerance);
    });
  }
  return converged;
}

}  // namespace cosift
