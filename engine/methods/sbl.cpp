#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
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
  Mask passes(const RelevanceState& state, const Posterior& posterior) const {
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

// The model of one class against the rest, as its rounds go by.
struct ClassFit {
  RelevanceState state;
  Control control;
  VariancePool pool = {};

  bool goes_on(const SblOptions& options) const {
    return state.rounds < options.iterations && state.problem.design.features() > 0;
  }
};

// Collective. One round for each of some classes, whose solves share their passes over `whole`.
void run_round(const Design& whole, const std::vector<ClassFit*>& fits, const SblOptions& options,
               const Control& control) {
  const NoiseGate gate(std::max<Index>(whole.features(), 1));
  std::vector<StartedProblem> problems;
  for (const ClassFit* fit : fits) problems.push_back(fit->state);
  const std::vector<Posterior> posteriors =
      laplace_together(whole, problems, options.route, Purpose::iteration, control);

  std::vector<Mask> kept;
  problems.clear();
  for (std::size_t k = 0; k < fits.size(); ++k) {
    RelevanceState& state = fits[k]->state;
    state.count_round(posteriors[k]);
    const Array sizes = state.start.coefficients.head(state.problem.design.features()).cwiseAbs();
    Mask& keep = kept.emplace_back(sizes > options.prune * sizes.maxCoeff());
    if (options.plain) continue;
    keep = keep && gate.passes(state, posteriors[k]);
    const Indices passed = positions_of(keep);
    if (!keep.all())
      problems.push_back(
          {state.problem.keep(passed), state.start.keep(state.problem.columns_with(passed))});
  }
  const std::vector<Posterior> without =
      laplace_together(whole, problems, options.route, Purpose::check, {.stop = control.stop});

  for (std::size_t k = 0, checked = 0; k < fits.size(); ++k) {
    auto& [state, own, pool] = *fits[k];
    std::optional<Design> at_hand;
    if (!options.plain && !kept[k].all()) {
      kept[k] = kept[k] || gate.missed_by(without[checked], state.problem.design);
      at_hand = std::move(problems[checked++].problem.design);
    }
    update_variances(state.problem, posteriors[k]);
    state.keep(positions_of(kept[k]), std::move(at_hand));
    if (!options.plain) pool.pool(state.problem);
    state.save(own);
  }
}

// Collective. Some classes advance together while they keep many features. Then each in turn packs
// its own, so that only one such copy is ever in memory.
void fit_classes(Parts& parts, Range classes, const Matrix& loadings, const SblOptions& options,
                 const Control& control) {
  const Design& whole = parts.design();
  const double variance =
      options.plain ? 1 : std::min(1.0, 10 / real(std::max<Index>(whole.features(), 1)));
  const Progress progress = control.progress.between(real(classes.begin) / real(parts.count()),
                                                     real(classes.end) / real(parts.count()));
  std::deque<ClassFit> fits;
  for (const Index k : sequence(classes)) {
    const Control own = control.step(k, parts.count());
    fits.push_back({RelevanceState::begin({whole.with_packing(false), parts.family(k),
                                           prior_variances(whole, variance), loadings},
                                          own),
                    own});
  }
  double done = 0;
  while (true) {
    std::vector<ClassFit*> wide;
    for (ClassFit& fit : fits) {
      if (fit.goes_on(options) && repays_shared_passes(fit.state.problem.sizes(), Sizes::of(whole)))
        wide.push_back(&fit);
    }
    if (std::ssize(wide) < least_batch) break;
    const double before = std::exchange(done, done + (1 - done) * first_round_share);
    run_round(whole, wide, options, {progress.between(before, done), {}, control.stop});
  }
  for (const Index k : sequence(classes)) {
    ClassFit& fit = fits.front();
    RelevanceState& state = fit.state;
    state.problem.design = state.problem.design.with_packing(true);
    const Progress own = progress.between(done, 1).step(k - classes.begin, classes.size());
    while (fit.goes_on(options)) {
      const Progress round =
          state.rounds == 0
              ? own.between(0, first_round_share)
              : own.between(first_round_share, 1).step(state.rounds - 1, options.iterations);
      run_round(whole, {&fit}, options, {round, {}, control.stop});
    }
    parts.set(k, state.finish(options.route, control.stop));
    fits.pop_front();
  }
}

// In the order of Route's enumerators.
const Names solver_names{"auto", "newton", "lbfgs"};
const Names curvature_names{"auto", "exact", "estimate", "lbfgs"};

template <bool Plain>
Fit fit_sbl(const TrainingSet& training, const Params& params, const Control& control) {
  Parts parts(training);
  const Design& whole = parts.design();
  const SblOptions options{
      params.integer("iterations"),
      params.real("prune"),
      {enumerator<Route::Solver>(solver_names, params.choice("solver")),
       enumerator<Route::Curvature>(curvature_names, params.choice("curvature")),
       is_large(Sizes::of(whole))},
      Plain};
  // curvature=lbfgs reads a history that must be in the plain variables.
  const Matrix loadings =
      options.route.curvature == Route::Curvature::lbfgs ? Matrix() : common_factors(whole);
  const Index most = batch_size(Sizes::of(whole), real(whole.comm().sum(whole.matrix().bytes())),
                                whole.comm().size());
  const bool may_share = options.route.solver != Route::Solver::newton &&
                         (options.route.curvature == Route::Curvature::automatic ||
                          options.route.curvature == Route::Curvature::estimate);
  const Index batches = may_share ? (parts.count() + most - 1) / most : parts.count();
  for (Index batch = 0; batch < batches; ++batch)
    fit_classes(parts, block_of(parts.count(), batches, batch), loadings, options, control);
  return parts.fit();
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

Memory sbl_memory(const Params& params, const Shape& shape) {
  const Sizes sizes{static_cast<Index>(shape.samples), static_cast<Index>(shape.genes)};
  const double batch =
      std::min(shape.parts, real(batch_size(sizes, shape.matrix_bytes, shape.ranks)));
  Memory memory = relevance_memory(params, shape);
  memory.solving += (batch - 1) * batched_bytes(sizes, shape.ranks);
  return memory;
}

Names sbl_advice(const Cohort& cohort) {
  if (cohort.genes <= cohort.samples) return {};
  return {"With more genes than samples, ⟦method=ladder⟧ usually predicts better than sbl."};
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
  return {
      .name = "sbl",
      .summary = "Sparse Bayesian classifier that keeps correlated genes together",
      .phrase =
          "sparse Bayesian learning [Yang 2017], with cosift's noise gate and pooling of "
          "correlated genes",
      .params = sbl_params(),
      .run = fit_sbl<false>,
      .sources = {"[Yang 2017] Yang, Pan, Guo. PLOS ONE 12(12), doi:10.1371/journal.pone.0189541."},
      .memory = sbl_memory,
      .review = review_sbl,
      .advice = sbl_advice,
      .classes_only = true};
}

Method sbl_plain_method() {
  Method method = sbl_method();
  method.name = "sbl-plain";
  method.summary = "sbl as published, without the noise gate and the pooling";
  method.phrase = "sparse Bayesian learning [Yang 2017]";
  method.run = fit_sbl<true>;
  method.advice = nullptr;
  return method;
}

}  // namespace cosift
