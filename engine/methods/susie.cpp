#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/ranking.h"
#include "engine/models/adjusted_features.h"
#include "engine/models/null_model.h"
#include "engine/models/ridge_model.h"
#include "engine/solvers/single_effects.h"

// The sum of single effects, on the null model's residuals. See docs/susie.md.

namespace cosift {
namespace {

constexpr double least_listed = 0.01;

// susieR's search depends a little on the response's unit, and fails for a very large or small one.
double working_deviation(double deviation) {
  return deviation > 0.01 && deviation < 100 ? deviation : 1;
}

// Collective.
SingleEffects effects_of(const Design& design, const Family& family, const AdjustedFeatures& genes,
                         double unit, const Params& params, const Control& control) {
  const Communicator& comm = design.comm();
  const auto [correlations, squares] = genes.against(NullModel::of(design, family).loss.residuals);
  // Unevenly weighted samples count as fewer even ones.
  const double total = comm.sum(family.weights().sum());
  const double samples = total * total / comm.sum(family.weights().squaredNorm());
  if (squares == 0 || genes.positions().empty() || samples <= 2) return {{}, true};
  const double deviation = unit * std::sqrt(squares / total * samples / (samples - 1));
  return fit_single_effects({comm, samples, comm.from_root(working_deviation(deviation)),
                             -correlations, [&](const Vector& v) { return genes.times(v); }},
                            params.integer("effects"), params.integer("iterations"), control);
}

// Collective. A diffuse set has thousands of genes, and a few of them are enough to refuse it.
double least_correlation(const AdjustedFeatures& genes, const Indices& set, double bar) {
  const Index size = std::ssize(set);
  double least = 1;
  for (const Index most : {32, 1024}) {
    Indices spread = sequence(std::min(size, most));
    if (size > most) {
      for (Index& k : spread) k = k * (size - 1) / (most - 1);
    }
    if (size > 1) least = genes.among(sorted(pick(set, spread))).cwiseAbs().minCoeff();
    least = genes.comm().from_root(std::min(least, 1.0));
    if (least < bar || size <= most) break;
  }
  return least;
}

// The fewest genes that hold the effect with the wanted probability, and the copies of the last.
CredibleSet smallest_set(const Vector& shares, double wanted) {
  constexpr double rounding = 1e-9;
  CredibleSet set{{}, 0, 1};
  for (const Index j : best_first(entries(shares))) {
    if (set.coverage >= wanted && shares[j] < (1 - rounding) * shares[set.features.back()]) break;
    set.features.push_back(j);
    set.coverage += shares[j];
  }
  set.coverage = std::min(set.coverage, 1.0);
  return set;
}

// Collective. Its features are positions among the genes.
Inclusion inclusion_of(const SingleEffects& found, const AdjustedFeatures& genes,
                       const Params& params) {
  const double purity = params.real("purity");
  Inclusion inclusion;
  Array absent = Array::Ones(std::ssize(genes.positions()));
  std::vector<bool> is_listed(absent.size());
  const auto list = [&](Index j) {
    if (!is_listed[j]) inclusion.features.push_back(j);
    is_listed[j] = true;
  };
  for (const SingleEffect& effect : found.effects) {
    absent *= 1 - effect.shares.array();
    CredibleSet set = smallest_set(effect.shares, params.real("coverage"));
    const bool repeats = std::ranges::any_of(inclusion.sets, [&](const CredibleSet& other) {
      return sorted(other.features) == sorted(set.features);
    });
    if (repeats) continue;
    set.least_correlation = least_correlation(genes, set.features, purity);
    if (set.least_correlation < purity) continue;
    std::ranges::for_each(set.features, list);
    inclusion.sets.push_back(std::move(set));
  }
  const std::vector<double> probabilities = to_list(Array(1 - absent));
  for (const Index j : best_first(probabilities)) {
    if (probabilities[j] > least_listed) list(j);
  }
  inclusion.probabilities = pick(probabilities, inclusion.features);
  return inclusion;
}

// Collective. For a design of one gene.
double support_of(const Design& gene) {
  const Array squares = gene.times(Vector::Unit(gene.columns(), 0)).array().square();
  return std::pow(gene.comm().sum(squares.sum()), 2) / gene.comm().sum(squares.square().sum());
}

Fit fit_susie(const TrainingSet& training, const Params& params, const Control& control) {
  const double unit = ResponseScale::of(training).scale;
  std::optional<AdjustedFeatures> genes;
  return fit_by_parts(
      training, control, [&](const Design& design, const Family& family, const Control& part) {
        if (!genes) genes.emplace(design, family.weights());
        const SingleEffects found = effects_of(design, family, *genes, unit, params, part);
        Inclusion inclusion = inclusion_of(found, *genes, params);
        const Indices columns = pick(design.feature_ids(), genes->positions());
        Indices used;
        for (CredibleSet& set : inclusion.sets) {
          used = concatenated(std::move(used), pick(genes->positions(), set.features));
          set.support = support_of(design.keep({genes->positions()[set.features[0]]}));
          set.features = pick(columns, set.features);
        }
        inclusion.features = pick(columns, inclusion.features);
        PartFit fitted = ridge_part(design.keep(distinct(used)), family, 1, {.stop = part.stop});
        fitted.converged = fitted.converged && found.converged;
        fitted.details.inclusion = std::move(inclusion);
        return fitted;
      });
}

}  // namespace

Method susie_method() {
  return {
      .name = "susie",
      .summary =
          "Which genes are real: inclusion probabilities, and credible sets of correlated genes",
      .params = {{"effects", "10", IntegerRange{1, 200}, "The most signals that it can find"},
                 {"coverage", "0.95", RealRange{0.5, 0.9999},
                  "The probability that a set holds its signal's gene"},
                 {"purity", "0.5", RealRange{0, 1}, "The least |r| among the genes of a set"},
                 {"iterations", "100", IntegerRange{1, 10'000}, "The most rounds"}},
      .run = fit_susie,
      .gives_sets = true};
}

}  // namespace cosift
