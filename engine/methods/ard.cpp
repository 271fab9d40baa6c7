#include "engine/models/relevance.h"
#include "engine/solvers/common_factors.h"

namespace cosift {

// Tipping's sparse Bayesian learning, run to convergence.

namespace {

constexpr double pruned_variance = 1e-6;
constexpr double settled_log_change = 1e-3;
// The faster update could lead to another local optimum, so it begins only where Tipping's has used
// up its rounds. Fewer rounds than the default are taken as a wish to stop early.
constexpr Index usual_rounds = 1000;

// Tipping and Faul's best variance for a gene, with the others held, lies 1/e plain steps away: so
// the plain update crawls where e is small. All genes move at once here, and correlated ones would
// overshoot together, so each goes a quarter of the way, and by a factor of two at most.
Array hastened(const Array& variances, const Array& updated, const Array& shares) {
  const Array stretched = variances + (updated - variances) * (0.25 / shares).max(1);
  return stretched.max(updated.min(variances / 2)).min(updated.max(2 * variances));
}

PartFit fit_ard_part(const Design& design, const Family& family, const Matrix& loadings,
                     Index plain_rounds, const Control& control) {
  const Index most_rounds = plain_rounds + (plain_rounds >= usual_rounds ? usual_rounds : 0);
  RelevanceState state =
      RelevanceState::begin({design, family, prior_variances(design, 1), loadings}, control);
  bool settled = false;
  while (!settled && state.rounds < most_rounds && state.problem.design.features() > 0) {
    const Posterior posterior =
        laplace(state.problem, state.start, {}, Purpose::iteration, {.stop = control.stop});
    state.count_round(posterior);
    const Index features = state.problem.design.features();
    const Array updated =
        (posterior.mode.coefficients.array().square() / posterior.determined_shares.array())
            .head(features);
    auto variances = state.problem.variances.head(features).array();
    settled =
        design.comm().from_root(((updated / variances).log().abs() < settled_log_change).all());
    variances = settled || state.rounds <= plain_rounds
                    ? updated
                    : hastened(variances, updated, posterior.determined_shares.head(features));
    state.keep(where(features, [&](Index j) { return variances[j] >= pruned_variance; }));
    // A settled state is not saved: a resumed run would take a round more.
    if (!settled) state.save(control);
    control.progress.report(state.rounds, most_rounds);
  }
  state.converged = state.converged && (settled || state.problem.design.features() == 0);
  return state.finish({}, control.stop);
}

Fit fit_ard(const TrainingSet& training, const Params& params, const Control& control) {
  Parts parts(training);
  const Matrix loadings = common_factors(parts.design());
  return parts.fit_each(
      control, [&](const Design& design, const Family& family, const Control& part) {
        return fit_ard_part(design, family, loadings, params.integer("iterations"), part);
      });
}

}  // namespace

Method ard_method() {
  return {
      .name = "ard",
      .summary = "Automatic relevance determination: very few genes, one of each correlated group",
      .phrase = "automatic relevance determination [Tipping 2001]",
      .params = {{"iterations", "1000", IntegerRange{1, 100'000},
                  "The most rounds of re-estimation; from 1000, up to 1000 faster ones follow"}},
      .run = fit_ard,
      .sources = {"[Tipping 2001] Tipping ME. J Mach Learn Res 1:211-244."},
      .memory = relevance_memory,
      .classes_only = true};
}

}  // namespace cosift
