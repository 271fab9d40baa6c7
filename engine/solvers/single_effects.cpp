#include "engine/solvers/single_effects.h"

#include <algorithm>
#include <cmath>

#include "engine/base/ranking.h"
#include "engine/solvers/brent.h"

namespace cosift {
namespace {

// The constants are susieR's. Variances are in the response's unit, but for the two shares.
constexpr double first_prior_share = 0.2;
constexpr double least_noise_share = 1e-4;
constexpr double least_log_variance = -30;
constexpr double most_log_variance = 15;
constexpr double least_prior_variance = 1e-9;
constexpr double least_rise = 1e-3;

// Each feature's own estimate of its weight. Standardising gives them all one variance.
struct Estimates {
  Array values;
  double variance;

  // The log Bayes factors, less a common term.
  Array strengths(double prior_variance) const {
    return values.square() * (prior_variance / (prior_variance + variance) / variance / 2);
  }

  double evidence(double prior_variance) const {
    const Array logs = strengths(prior_variance);
    const double largest = logs.maxCoeff();
    return largest + std::log((logs - largest).exp().mean()) -
           std::log1p(prior_variance / variance) / 2;
  }

  double best_prior_variance(double present) const {
    const double found = std::exp(brent_minimum([&](double x) { return -evidence(std::exp(x)); },
                                                least_log_variance, most_log_variance));
    const double best = evidence(found) < evidence(present) ? present : found;
    return evidence(best) > 0 ? best : 0;
  }
};

// An effect, and its terms in the bound. Sums over samples are divided by n − 1.
struct State : SingleEffect {
  Vector weights;         // b, the posterior mean.
  Vector products;        // X'Xb.
  double spread = 0;      // The posterior variance of Xb, summed.
  double divergence = 0;  // Of the posterior from the prior.

  // Collective.
  void update(const Correlations& problem, const Estimates& estimates) {
    prior_variance = problem.comm.from_root(estimates.best_prior_variance(prior_variance));
    evidence = estimates.evidence(prior_variance);
    const Array logs = estimates.strengths(prior_variance);
    shares = (logs - logs.maxCoeff()).exp();
    shares /= shares.sum();
    const double shrinkage = prior_variance / (prior_variance + estimates.variance);
    const Array means = shrinkage * estimates.values;
    weights = shares.array() * means;
    problem.comm.broadcast(entries(weights));
    products = prior_variance > 0 ? problem.times(weights) : weights;
    const double squares = (weights.array() * means).sum() + shrinkage * estimates.variance;
    spread = squares - weights.dot(products);
    divergence =
        ((weights.array() * estimates.values).sum() - squares / 2) / estimates.variance - evidence;
  }
};

}  // namespace

SingleEffects fit_single_effects(const Correlations& problem, Index effects, Index most_rounds,
                                 const Control& control) {
  const double n = problem.samples;
  const double total = problem.deviation * problem.deviation;
  const Vector alone = problem.deviation * problem.with_response;
  State first;
  first.prior_variance = first_prior_share * total;
  first.products.setZero(alone.size());
  std::vector<State> states(std::min(effects, alone.size()), first);
  Vector left = alone;  // X'(y − Xb), with b summed over the effects.
  double noise = total;
  double bound = -HUGE_VAL;
  SingleEffects result;
  for (Index round = 0; round < most_rounds && !result.converged; ++round) {
    for (State& state : states) {
      control.stop.check(problem.comm);
      left += state.products;
      state.update(problem, {left, noise / (n - 1)});
      left -= state.products;
    }
    double squares = total;
    double divergence = 0;
    for (const State& state : states) {
      squares += state.spread - state.weights.dot(alone + left);
      divergence += state.divergence;
    }
    squares *= n - 1;
    const double last = bound;
    bound = -n / 2 * std::log(noise) - squares / noise / 2 - divergence;
    result.converged = problem.comm.from_root(bound - last < least_rise);
    noise = std::max(squares / n, least_noise_share * total);
    control.progress.report(round + 1, most_rounds);
  }
  std::vector<double> evidence;
  for (const State& state : states) evidence.push_back(state.evidence);
  for (const Index k : problem.comm.from_root(best_first(evidence))) {
    if (states[k].prior_variance <= least_prior_variance) continue;
    problem.comm.broadcast(entries(states[k].shares));
    result.effects.push_back(static_cast<const SingleEffect&>(states[k]));
  }
  return result;
}

}  // namespace cosift
