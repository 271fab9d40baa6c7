#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/matrix/correlation.h"
#include "engine/matrix/gram.h"
#include "engine/models/parts.h"
#include "engine/models/relevance.h"
#include "engine/solvers/common_factors.h"
#include "engine/solvers/laplace.h"

// The sparse Bayesian classifier of Yang, Pan and Guo (2017). See docs/sbl.md.

namespace cosift {
namespace {

using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

// Keeps 1/γ finite for a weight of exactly zero.
constexpr double least_variance = 1e-100;
// The first solve, on all features, takes about this share of a fit's time.
constexpr double first_round_share = 0.5;

struct SblOptions {
  Index iterations;
  double prune;
  Route route;
  bool plain;
};

Indices positions_of(const Mask& mask) {
  return where(mask.size(), [&](Index j) { return mask[j]; });
}

// Drops features whose score statistic could be noise.
class NoiseGate {
 public:
  explicit NoiseGate(Index features)
      : noise_level_(std::sqrt(2 * std::log(static_cast<double>(features)))) {}

  // The bar rises over four rounds, so that a feature hidden by others has time to show.
  Mask passes(const Relevance& state, const Posterior& posterior) const {
    const RidgeProblem& problem = state.problem;
    const Index features = problem.design.features();

    const Array precision = posterior.mode.column_curvatures + problem.variances.cwiseInverse();
    const Array t = (posterior.mode.coefficients.array().abs() * precision).head(features) /
                    posterior.residual_norm;
    const double bar = std::min(
        noise_level_, std::max(0.25 * t.maxCoeff(), 1.5 * noise_level_ * state.first_mean_share));
    return t > std::min(1.0, real(state.rounds) / 4) * bar;
  }

  // Collective. The features that clearly explain what the model without them leaves over.
  Mask missed_by(const Posterior& without, const Design& design) const {
    const Array scores = design.transpose_times(without.residuals).col(0).head(design.features());
    return scores.abs() > noise_level_ * without.residual_norm;
  }

 private:
  double noise_level_;  // √(2 ln p): about the largest of p standard normal values.
};

// Averages each prior variance over the features that are nearly copies of its own.
class VariancePool {
 public:
  // Collective.
  void pool(RidgeProblem& problem) {
    const Design& design = problem.design;
    if (design.columns() > largest_automatic_factor) return;
    if (likeness_.size() == 0) measure(design);
    const Indices& present = design.feature_ids();
    const Indices positions = where(std::ssize(measured_), [&](Index j) {
      return std::ranges::binary_search(present, measured_[j]);
    });
    const Matrix likeness = likeness_(positions, positions);
    auto variances = problem.variances.head(design.features());
    const Vector totals = likeness.transpose().lazyProduct(variances);
    variances = totals.cwiseQuotient(likeness.colwise().sum().transpose());
  }

 private:
  // Features only leave, so correlations are measured once.
  void measure(const Design& design) {
    likeness_ = strong_correlations(design);
    // Under 0.01 the 64th power is far below rounding, and would pass through slow subnormals.
    for (double& value : entries(likeness_)) {
      if (std::abs(value) < 0.01) value = 0;
      for (int squarings = 0; squarings < 6; ++squarings) value *= value;
    }
    measured_ = design.feature_ids();
  }

  Matrix likeness_;  // C⁶⁴: 0.53 at a correlation of 0.99, and 0.001 at 0.9.
  Indices measured_;
};

// The paper's Eq 26.
void update_variances(RidgeProblem& problem, const Posterior& posterior) {
  const Array b = posterior.mode.coefficients;
  const Array updated =
      b.abs() * (problem.variances.array() / posterior.determined_shares.array()).sqrt();
  const Index features = problem.design.features();
  problem.variances.head(features) = updated.head(features).max(least_variance);
}

PartFit fit_sbl_part(const Design& design, const Family& family, const Matrix& loadings,
                 SblOptions options, const Control& control) {
  options.route.began_large = is_large(Sizes::of(design));
  const Index p = std::max<Index>(design.features(), 1);
  Relevance state = Relevance::begin(
      {design, family, prior_variances(design, options.plain ? 1 : std::min(1.0, 10 / real(p))),
       loadings},
      control);
  RidgeProblem& problem = state.problem;
  const NoiseGate gate(p);
  VariancePool pool;
  while (state.rounds < options.iterations && problem.design.features() > 0) {
    const Posterior posterior = state.solve(
        options.route,
        state.rounds == 0
            ? control.between(0, first_round_share)
            : control.between(first_round_share, 1).step(state.rounds - 1, options.iterations));
    const Array sizes = posterior.mode.coefficients.head(problem.design.features()).cwiseAbs();
    Mask keep = sizes > options.prune * sizes.maxCoeff();
    if (!options.plain) keep = keep && gate.passes(state, posterior);
    const Indices passed = positions_of(keep);
    RidgeProblem smaller = problem.keep(passed);
    if (!options.plain && !keep.all()) {
      const Posterior without = laplace(smaller, posterior.mode.keep(problem.columns_with(passed)),
                                        options.route, Purpose::check, {.stop = control.stop});
      keep = keep || gate.missed_by(without, problem.design);
    }
    update_variances(problem, posterior);
    state.keep(positions_of(keep), std::move(smaller.design));
    if (!options.plain) pool.pool(problem);
    state.save(control);
  }
  return state.finish(options.route, control.stop);
}

// In the order of Route's enumerators.
const Names solver_names{"auto", "newton", "lbfgs"};
const Names curvature_names{"auto", "exact", "estimate", "lbfgs"};

template <bool Plain>
Fit fit_sbl(const TrainingSet& training, const Params& params, const Control& control) {
  const SblOptions options{
      params.integer("iterations"),
      params.real("prune"),
      {enumerator<Route::Solver>(solver_names, params.choice("solver")),
       enumerator<Route::Curvature>(curvature_names, params.choice("curvature"))},
      Plain};
  return fit_side_by_side(training, control, [&](const Design& whole) -> PartFitter {
    // curvature=lbfgs reads a history that must be in the plain variables.
    const bool is_plain = options.route.curvature == Route::Curvature::lbfgs;
    return [&, loadings = is_plain ? Matrix() : common_factors(whole)](
               const Design& design, const Family& family, const Control& part) {
      return fit_sbl_part(design, family, loadings, options, part);
    };
  });
}

Names review_sbl(const Params& params) {
  if (params.choice("curvature") != "lbfgs") return {};
  if (params.choice("solver") == "newton") {
    throw input_error(
        "curvature=lbfgs reads the history of L-BFGS, so it cannot go with solver=newton. Leave "
        "solver at auto.");
  }
  return {
      "curvature=lbfgs is sensitive to rounding: the selected genes may change with the rank "
      "count and the processor."};
}

std::vector<ParamSpec> sbl_params() {
  return {
      {"iterations", "10", IntegerRange{1, 1000},
       "Rounds of re-estimation; more give fewer genes and split correlated ones"},
      {"prune", "0.01", RealRange{0, 1},
       "Drop a gene whose weight is below this share of the largest"},
      {"solver", "auto", solver_names, "How each round's weights are found"},
      {"curvature", "auto", curvature_names, "How the posterior variances are found"},
  };
}

}  // namespace

Method sbl_method() {
  return {.name = "sbl",
          .summary = "Sparse Bayesian classifier that keeps correlated genes together",
          .params = sbl_params(),
          .run = fit_sbl<false>,
          .review = review_sbl,
          .classes_only = true};
}

Method sbl_plain_method() {
  return {.name = "sbl-plain",
          .summary = "sbl as published, without the noise gate and the pooling",
          .params = sbl_params(),
          .run = fit_sbl<true>,
          .review = review_sbl,
          .classes_only = true};
}

}  // namespace cosift
