#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/ranking.h"
#include "engine/evaluate/even_choice.h"
#include "engine/models/adjusted_features.h"
#include "engine/models/null_model.h"
#include "engine/models/ridge_model.h"
#include "engine/solvers/single_effects.h"

// The sum of single effects, on the null model's residuals. See docs/susie.md.

namespace cosift {
namespace {

constexpr double least_listed = 0.01;
constexpr Index least_support = 20;

// Correlated genes, one of which probably carries a signal of its own.
struct CredibleSet {
  Indices features = {};         // Likeliest first; positions among the genes.
  double coverage = 0;           // The probability that it is among them.
  double least_correlation = 1;  // In size, over their pairs.
};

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
    const Indices spread = spread_over(size, most);
    if (size > 1) least = genes.among(sorted(pick(set, spread))).cwiseAbs().minCoeff();
    least = genes.comm().from_root(std::min(least, 1.0));
    if (least < bar || size <= most) break;
  }
  return least;
}

// The fewest genes that hold the effect with the wanted probability, and the copies of the last.
CredibleSet smallest_set(const Vector& shares, double wanted) {
  constexpr double rounding = 1e-9;
  CredibleSet set;
  for (const Index j : best_first(entries(shares))) {
    if (set.coverage >= wanted && shares[j] < (1 - rounding) * shares[set.features.back()]) break;
    set.features.push_back(j);
    set.coverage += shares[j];
  }
  set.coverage = std::min(set.coverage, 1.0);
  return set;
}

// Collective. Strongest first.
std::vector<CredibleSet> credible_sets(const SingleEffects& found, const AdjustedFeatures& genes,
                                       const Params& params) {
  std::vector<CredibleSet> sets;
  for (const SingleEffect& effect : found.effects) {
    CredibleSet set = smallest_set(effect.shares, params.real("coverage"));
    const auto is_same = [&](const CredibleSet& other) {
      return sorted(other.features) == sorted(set.features);
    };
    if (std::ranges::any_of(sets, is_same)) continue;
    set.least_correlation = least_correlation(genes, set.features, params.real("purity"));
    if (set.least_correlation >= params.real("purity")) sets.push_back(std::move(set));
  }
  return sets;
}

// Collective. About how many samples give the one gene of a design its variance: (Σx²)²/Σx⁴.
double support_of(const Design& gene) {
  const Array squares = gene.times(Vector::Unit(gene.columns(), 0)).array().square();
  return std::pow(gene.comm().sum(squares.sum()), 2) / gene.comm().sum(squares.square().sum());
}

// Collective. The features are those of the sets, then the other likely ones.
NumberTables tables_of(const SingleEffects& found, const std::vector<CredibleSet>& sets,
                       const Design& design, const Indices& positions) {
  Array absent = Array::Ones(std::ssize(positions));
  for (const SingleEffect& effect : found.effects) absent *= 1 - effect.shares.array();
  const std::vector<double> probabilities = to_list(Array(1 - absent));
  const auto column_of = [&](Index j) { return real(design.feature_ids()[positions[j]]); };
  NumberTable features{{"feature", "pip", "set"}};
  NumberTable members{{"set", "feature"}};
  NumberTable facts{{"set", "coverage", "least_correlation", "support", "lead"}};
  std::vector<bool> is_listed(positions.size());
  const auto list = [&](Index j, double set) {
    if (!is_listed[j]) features.add({column_of(j), probabilities[j], set});
    is_listed[j] = true;
  };
  for (const auto& [genes, coverage, correlation] : sets) {
    const double number = real(facts.rows() + 1);
    facts.add({number, coverage, correlation, support_of(design.keep({positions[genes[0]]})),
               column_of(genes[0])});
    for (const Index j : genes) {
      members.add({number, column_of(j)});
      list(j, number);
    }
  }
  for (const Index j : best_first(probabilities)) {
    if (probabilities[j] > least_listed) list(j, NAN);
  }
  return {{"features", features}, {"sets", facts}, {"set_members", members}};
}

Fit fit_susie(const TrainingSet& training, const Params& params, const Control& control) {
  const double unit = ResponseScale::of(training).scale;
  std::optional<AdjustedFeatures> genes;
  Fit fit = Parts(training).fit_each(
      control, [&](const Design& design, const Family& family, const Control& part) {
        if (!genes) genes.emplace(design, family.weights());
        const SingleEffects found = effects_of(design, family, *genes, unit, params, part);
        const std::vector<CredibleSet> sets = credible_sets(found, *genes, params);
        Indices used;
        for (const CredibleSet& set : sets)
          used = concatenated(std::move(used), pick(genes->positions(), set.features));
        PartFit fitted = ridge_part(design.keep(distinct(used)), family, 1, {.stop = part.stop});
        fitted.converged = fitted.converged && found.converged;
        fitted.tables = tables_of(found, sets, design, genes->positions());
        return fitted;
      });
  if (fit.model.features().empty()) fit.not_found = "credible set";
  return fit;
}

// Each effect has its shares.
Memory susie_memory(const Params& params, const Shape& shape) {
  Memory memory = usual_memory(params, shape);
  memory.solving += 8 * 3 * real(params.integer("effects")) * shape.genes;
  return memory;
}

Names susie_cautions(const Cohort& cohort) {
  Names warnings;
  const std::string samples = counted(cohort.samples, "sample");
  if (cohort.samples < least_support)
    warnings.push_back(fmt::format("with only {}, a credible set may be chance.", samples));
  if (10 * std::ssize(cohort.covariates) > cohort.samples) {
    warnings.push_back(fmt::format(
        "with {} for {}, the credible sets are surer than they should be. Use fewer ⟦covariates⟧.",
        counted(std::ssize(cohort.covariates), "covariate term"), samples));
  }
  if (distinct(cohort.outcome.groups).size() < cohort.outcome.groups.size()) {
    warnings.emplace_back(
        "the credible sets take the samples of a group as independent, and so are too sure. Use "
        "one sample of each group.");
  }
  return warnings;
}

Names susie_warnings(const Fit& fit, const Params& params, std::optional<Index> /*top*/,
                     const Cohort& cohort) {
  Names warnings;
  const std::vector<double> part_of = fit.column("sets", "class");
  const auto warn_of = [&](Index sets, std::string_view before, const std::string& after) {
    const Indices parts = where(std::ssize(fit.model.parts), [&](Index k) {
      return std::ranges::count(part_of, real(k)) == sets;
    });
    if (parts.empty()) return;
    warnings.push_back(fmt::format(
        "{}{}{}", before,
        fit.model.parts.size() > 1 ? " for " + list_names(pick(cohort.outcome.classes, parts), 5)
                                   : "",
        after));
  };
  const Index effects = params.integer("effects");
  warn_of(0, "no credible set was found",
          ": no gene or group of correlated genes shows a signal of its own.");
  warn_of(effects, "every effect gave a credible set",
          fmt::format(", so there may be more signals. Try ⟦parameter⟧ effects={}.", 2 * effects));
  // With a rare class or few events, a gene that few samples express can look sure by chance.
  const std::vector<double> supports = fit.column("sets", "support");
  const Indices frail =
      pick(converted<Index>(fit.column("sets", "lead")), where(std::ssize(supports), [&](Index k) {
             return supports[k] < std::min(real(least_support), real(cohort.samples) / 10);
           }));
  if (!frail.empty()) {
    warnings.push_back(fmt::format(
        "the sets of {} rest on a few samples, and may be chance whatever their probability. Look "
        "at those samples, or drop rarely expressed genes with ⟦min-samples={}⟧.",
        list_names(cohort.gene_names(distinct(frail)), 30), least_support));
  }
  return warnings;
}

}  // namespace

Method susie_method() {
  return {
      .name = "susie",
      .summary =
          "Which genes are real: inclusion probabilities, and credible sets of correlated genes",
      .phrase =
          "the sum of single effects [Wang 2020] on the null model's residuals, followed by ridge "
          "regression on the genes of the credible sets",
      .params = {{"effects", "10", IntegerRange{1, 200}, "The most signals that it can find"},
                 {"coverage", "0.95", RealRange{0.5, 0.9999},
                  "The probability that a set holds its signal's gene"},
                 {"purity", "0.5", RealRange{0, 1}, "The least |r| among the genes of a set"},
                 {"iterations", "100", IntegerRange{1, 10'000}, "The most rounds"}},
      .run = fit_susie,
      .sources =
          {"[Wang 2020] Wang G, Sarkar A, Carbonetto P, Stephens M. J R Stat Soc B 82:1273-1300."},
      .memory = susie_memory,
      .cautions = susie_cautions,
      .warnings = susie_warnings};
}

}  // namespace cosift
