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
  // Collective. The fit's margins are those of its genes alone, and are its own from here on.
  Search(const Communicator& comm, const Matrix& fixed, RidgeFit& fit)
      : comm_(comm),
        fixed_(fixed),
        fit_(fit),
        scales_(fit.variances.cwiseSqrt()),
        fixed_scale_(std::sqrt(fit.fixed_step)),
        fixed_precision_(fit.fixed_step / fit.fixed_variance),
        point_(fit.coefficients.of_genes.size() + fit.coefficients.of_fixed.size()),
        gradient_(point_.size()),
        history_(Communicator::self(), point_.size(), remembered_steps),
        stretches_(FamilyStretch::all_of(comm, fit.family, fit.margins)),
        residuals_(fit.margins.alike()),
        counted_residuals_(fit.margins.alike()),
        operand_(fit.margins.alike()) {
    of_genes(point_) = fit.coefficients.of_genes.array().colwise() / scales_;
    of_fixed(point_) = fit.coefficients.of_fixed / fixed_scale_;
    gradient_ = point_;
    std::array<double, 2> losses{};
    for (const auto& [rows, family, share] : stretches_) {
      const Matrix margins =
          fit.margins.get(rows) + fixed_margins(fixed_, rows, fit.coefficients.of_fixed);
      fit.margins.set(rows, margins);
      const Loss loss = family.at(offsets(rows) + margins);
      residuals_.set(rows, loss.residuals);
      counted_residuals_.set(rows, Matrix::Zero(margins.rows(), margins.cols()));
      losses[0] += share * loss.value;
      if (!fit.null_loss) losses[1] += share * family.at(offsets(rows)).value;
    }
    comm.sum(losses);
    loss_ = losses[0];
    null_loss_ = fit.null_loss.emplace(fit.null_loss.value_or(losses[1]));
    penalty_ = comm.from_root(prior_product(point_, point_) / 2);
  }

  // The residuals that the gradient does not count yet. What rounding leaves of them is thus made
  // up for in the next step.
  LimitedMatrix::Operand new_residuals() {
    for (const FamilyStretch& some : stretches_)
      operand_.set(some.rows, residuals_.get(some.rows) - counted_residuals_.get(some.rows));
    return {&fit_.genes, &gene_operand_, &operand_};
  }

  // Collective. Takes Z' times those, and says whether there is anywhere to go.
  bool update_gradient() {
    Matrix fixed_products = Matrix::Zero(fixed_.cols(), operand_.columns());
    for (const FamilyStretch& some : stretches_) {
      const Range rows = some.rows;
      counted_residuals_.set(rows, counted_residuals_.get(rows) + operand_.get(rows));
      fixed_products +=
          fixed_.middleRows(rows.begin, rows.size()).transpose().lazyProduct(residuals_.get(rows));
    }
    comm_.sum(entries(fixed_products));
    change_.resize(point_.size());
    of_genes(change_) = gene_operand_.array().colwise() * scales_;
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
    gene_operand_ = of_genes(step_).array().colwise() * (-scales_).eval();
    return {&fit_.genes, &gene_operand_, &operand_};
  }

  // Collective. Takes Z times that, goes to the minimum along it, and says whether to go on.
  bool advance(double tolerance) {
    of_genes(step_) = gene_operand_.array().colwise() * scales_.inverse().eval();
    const auto [slope, curvature] =
        comm_.from_root(std::array{prior_product(point_, step_), prior_product(step_, step_)});
    const double before = loss_ + penalty_;
    const double length = search_line(slope, curvature);
    for (const FamilyStretch& some : stretches_)
      fit_.margins.set(some.rows, fit_.margins.get(some.rows) + length * operand_.get(some.rows));
    step_ *= length;
    point_ += step_;
    penalty_ += length * (slope + length * curvature / 2);
    ++steps_;
    if (length == 0 || steps_ == (tolerance > 0 ? most_rough_steps : most_exact_steps))
      return false;
    const double after = loss_ + penalty_;
    const bool is_small =
        tolerance > 0 && before - after < tolerance * std::min(after, null_loss_ - after);
    return !std::exchange(was_small_, is_small) || !is_small;
  }

  bool ran_out_of_steps() const { return steps_ == most_exact_steps; }

  void finish() {
    fit_.coefficients = {of_genes(point_).array().colwise() * scales_,
                         fixed_scale_ * of_fixed(point_)};
  }

 private:
  Eigen::Map<Matrix> of_genes(Vector& all) const {
    return {all.data(), scales_.size(), operand_.columns()};
  }

  Eigen::Map<Matrix> of_fixed(Vector& all) const {
    return {all.data() + scales_.size() * operand_.columns(), fixed_.cols(), operand_.columns()};
  }

  Matrix offsets(Range rows) const { return fixed_margins(fixed_, rows, fit_.null_terms); }

  // Collective. Completes the direction's margins, and returns the loss's slope and curvature
  // there.
  std::array<double, 2> set_out() {
    const Matrix fixed_step = fixed_scale_ * of_fixed(step_);
    std::array<double, 2> sums{};
    for (const auto& [rows, family, share] : stretches_) {
      const Matrix along = operand_.get(rows) + fixed_margins(fixed_, rows, fixed_step);
      operand_.set(rows, along);
      const Loss loss{0, {}, offsets(rows) + fit_.margins.get(rows), residuals_.get(rows)};
      sums[0] += loss.residuals.cwiseProduct(along).sum();
      sums[1] += share * family.curvature_along(loss, along);
    }
    comm_.sum(sums);
    return sums;
  }

  // Collective. Takes the loss and the residuals so far along it, and returns the loss's slope.
  double probe(double length) {
    std::array<double, 2> sums{};
    for (const auto& [rows, family, share] : stretches_) {
      const Matrix along = operand_.get(rows);
      const Loss loss = family.at(offsets(rows) + fit_.margins.get(rows) + length * along);
      residuals_.set(rows, loss.residuals);
      sums[0] += share * loss.value;
      sums[1] += loss.residuals.cwiseProduct(along).sum();
    }
    comm_.sum(sums);
    loss_ = sums[0];
    return sums[1];
  }

  double prior_product(const Vector& a, const Vector& b) const {
    const Index fixed = fit_.coefficients.of_fixed.size();
    return a.head(a.size() - fixed).dot(b.head(b.size() - fixed)) +
           fixed_precision_ * a.tail(fixed).dot(b.tail(fixed));
  }

  // Collective. Moves the loss to where the objective's slope is 2% of what it is here, by a Newton
  // step and then secants, and returns how far that is. It needs no pass over Z.
  double search_line(double prior_slope, double prior_curvature) {
    constexpr int most_probes = 40;
    constexpr double longest_leap = 100;
    const auto [loss_slope, loss_curvature] = set_out();
    const double first_slope = loss_slope + prior_slope;
    if (!(first_slope < 0)) return 0;
    const double newton = -first_slope / (std::max(loss_curvature, 0.0) + prior_curvature);
    struct Probe {
      double length, slope;
    };
    Probe last{0, first_slope};
    double low = 0;
    double high = INFINITY;
    for (double length = with_bits(std::min(newton, longest_leap), steering_bits), probes = 1;;
         ++probes) {
      const double slope = probe(length) + prior_slope + length * prior_curvature;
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
  std::vector<FamilyStretch> stretches_;
  SampleTable residuals_;
  SampleTable counted_residuals_;
  SampleTable operand_;  // The residuals to count, or the margins of a direction.
  Matrix gene_operand_;  // The other side of its product.
  double loss_ = 0;
  double null_loss_ = 0;
  double penalty_ = 0;
  Index steps_ = 0;
  bool was_small_ = false;
};

}  // namespace

Matrix fixed_margins(const Matrix& fixed_terms, Range rows, const Matrix& coefficients) {
  Matrix margins = Matrix::Zero(rows.size(), coefficients.cols());
  for (Index k = 0; k < margins.cols(); ++k) {
    for (Index t = 0; t < fixed_terms.cols(); ++t)
      margins.col(k) += coefficients(t, k) * fixed_terms.col(t).segment(rows.begin, rows.size());
  }
  return margins;
}

std::vector<FamilyStretch> FamilyStretch::all_of(const Communicator& comm, const Family& family,
                                                 const SampleTable& table) {
  if (!family.rule()) return {{{0, table.rows()}, family, comm.is_root() ? 1.0 : 0.0}};
  std::vector<FamilyStretch> all;
  for (const Range rows : table.stretches()) all.push_back({rows, family.part(rows), 1});
  return all;
}

bool minimise_together(const LimitedMatrix& z, const Matrix& fixed_terms, std::span<RidgeFit> fits,
                       double tolerance, StopToken stop) {
  std::vector<LimitedMatrix::Operand> operands;
  for (RidgeFit& fit : fits) {
    fit.margins = {};
    fit.margins = z.table(fit.family.columns());
    operands.push_back({&fit.genes, &fit.coefficients.of_genes, &fit.margins});
  }
  z.times(operands);
  std::list<Search> searches;
  for (RidgeFit& fit : fits) searches.emplace_back(z.comm(), fixed_terms, fit);

  bool converged = true;
  const auto operands_of = [&](LimitedMatrix::Operand (Search::*operand)()) {
    operands.clear();
    for (Search& search : searches) operands.push_back((search.*operand)());
    return std::span(operands);
  };
  const auto keep_if = [&](auto goes_on) {
    searches.remove_if([&](Search& search) {
      if (goes_on(search)) return false;
      search.finish();
      converged = converged && !search.ran_out_of_steps();
      return true;
    });
  };
  while (!searches.empty()) {
    stop.check(z.comm());
    z.transpose_times(operands_of(&Search::new_residuals));
    keep_if([](Search& search) { return search.update_gradient(); });
    z.times(operands_of(&Search::direction));
    keep_if([&](Search& search) { return search.advance(tolerance); });
  }
  return converged;
}

}  // namespace cosift
