#include "engine/simulate/simulation.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/families/logistic.h"
#include "engine/simulate/cells.h"

namespace cosift {
namespace {

constexpr Index most_planted = 1'000'000;
constexpr double twin_deviation = 0.1;

// In the order of OutcomeKind.
const Names outcome_names{"classes", "survival", "continuous"};

void require_columns(Index columns, Index planted, std::string_view parameter) {
  if (planted > columns) {
    throw input_error(
        "{}={} needs at least {} columns, not {}. Raise ⟦columns⟧ or lower ⟦parameter⟧ {}.",
        parameter, planted, planted, columns, parameter);
  }
}

// The first `true` features get weights of either sign; feature pairs + j shares feature j's sign.
std::vector<double> planted_weights(Index columns, const Params& params, RealRange sizes,
                                    std::uint64_t seed) {
  const Index planted = params.integer("true");
  const Index pairs = params.integer("pairs");
  require_columns(columns, planted, "true");
  if (2 * pairs > planted) {
    throw input_error("pairs={} needs true to be at least {}, not {}. Change one with ⟦parameter⟧.",
                      pairs, 2 * pairs, planted);
  }
  const RandomTable size(seed, Stream::simulated_weights);
  const RandomTable sign(seed, Stream::simulated_signs);
  std::vector<double> weights(columns);
  for (Index j = 0; j < planted; ++j) {
    const Index original = j >= pairs && j < 2 * pairs ? j - pairs : j;
    weights[j] = std::copysign(std::lerp(sizes.least, sizes.most, size.uniform(j)),
                               sign.uniform(original) - 0.5);
  }
  return weights;
}

double margin(std::span<const double> x, const std::vector<double>& weights, Index planted) {
  return std::inner_product(x.begin(), x.begin() + planted, weights.begin(), 0.0);
}

Simulation make_pairs(Index columns, const Params& params, std::uint64_t seed) {
  const std::vector<double> weights = planted_weights(columns, params, {2, 4}, seed);
  return {2, weights,
          [=, planted = params.integer("true"), pairs = params.integer("pairs"),
           noise = params.real("noise")](Index sample, std::span<double> x) {
            RandomTable(seed, Stream::simulated_values).normals(sample, x);
            for (Index j = 0; j < pairs; ++j) x[pairs + j] = x[j] + twin_deviation * x[pairs + j];
            double error = 0;
            RandomTable(seed, Stream::simulated_labels).normals(sample, {&error, 1});
            return margin(x, weights, planted) + noise * error > 0 ? 1 : 0;
          }};
}

// Weibull times, so that the margin is the log hazard ratio. The shape keeps them within a range
// that could be years, and about four in ten are censored.
Simulation::Measurement survival_of(double margin, Index sample, std::uint64_t seed) {
  constexpr double shape = 3;
  constexpr double scale = 5;
  constexpr double longest_follow_up = 15;
  const RandomTable random(seed, Stream::simulated_times);
  const double time =
      scale * std::exp((std::log(-std::log(random.uniform(sample, 0))) - margin) / shape);
  const double follow_up = longest_follow_up * random.uniform(sample, 1);
  return {std::min(time, follow_up), time <= follow_up ? 1 : 0};
}

// The noise is about as wide as the logistic's, which blurs the classes.
Simulation::Measurement response_of(double margin, Index sample, std::uint64_t seed) {
  constexpr double deviation = 2;
  double noise = 0;
  RandomTable(seed, Stream::simulated_noise).normals(sample, {&noise, 1});
  return {margin + deviation * noise};
}

Simulation make_cohort(Index columns, const Params& params, std::uint64_t seed) {
  const std::vector<double> weights = planted_weights(columns, params, {0.2, 0.6}, seed);
  const Index planted = params.integer("true");
  Simulation simulation{
      2, weights,
      [=, pairs = params.integer("pairs"), factor_count = params.integer("factors")](
          Index sample, std::span<double> x) {
        std::vector<double> factors(factor_count);
        RandomTable(seed, Stream::simulated_factors).normals(sample, factors);
        RandomTable(seed, Stream::simulated_values).normals(sample, x);
        for (Index j = 0; j < columns; ++j) {
          const bool twin = j >= pairs && j < 2 * pairs;
          x[j] = twin ? x[j - pairs] + twin_deviation * x[j]
                      : 0.8 * x[j] + 0.6 * factors[j % factor_count];
        }
        const double chance = sigmoid(margin(x, weights, planted));
        return RandomTable(seed, Stream::simulated_labels).uniform(sample) < chance ? 1 : 0;
      }};
  simulation.outcome = enumerator<OutcomeKind>(outcome_names, params.choice("outcome"));
  if (simulation.outcome == OutcomeKind::classes) return simulation;
  const auto outcome_of = simulation.outcome == OutcomeKind::survival ? survival_of : response_of;
  simulation.measure = [=](Index sample, std::span<const double> x) {
    return outcome_of(margin(x, weights, planted), sample, seed);
  };
  return simulation;
}

Simulation make_clusters(Index columns, const Params& params, std::uint64_t seed) {
  constexpr double spread = 0.7;
  const Index planted = params.integer("true");
  const Index clusters = params.integer("clusters");
  require_columns(columns, planted, "true");
  std::vector<std::vector<double>> centres(clusters, std::vector<double>(planted));
  for (Index c = 0; c < clusters; ++c) {
    RandomTable(seed, Stream::simulated_centres).normals(c, centres[c]);
  }
  std::vector<double> deviations(columns);
  for (Index j = 0; j < columns; ++j) {
    deviations[j] = 0.5 + RandomTable(seed, Stream::simulated_weights).uniform(j);
  }
  std::vector<double> weights(planted, 1);
  weights.resize(columns);
  return {static_cast<int>(clusters), weights, [=](Index sample, std::span<double> x) {
            const Index cluster =
                RandomTable(seed, Stream::simulated_labels).below(clusters, sample);
            RandomTable(seed, Stream::simulated_values).normals(sample, x);
            for (Index j = 0; j < columns; ++j) {
              x[j] = j < planted ? spread * (centres[cluster][j] + x[j]) : deviations[j] * x[j];
            }
            return static_cast<int>(cluster);
          }};
}

ParamSpec true_spec(const char* count) {
  return {"true", count, IntegerRange{0, most_planted},
          "Features that carry signal; they come first"};
}

ParamSpec pairs_spec(const char* count) {
  return {"pairs", count, IntegerRange{0, most_planted}, "Pairs of near copies among them"};
}

}  // namespace

const std::vector<SimulationDesign>& simulation_designs() {
  static const std::vector<SimulationDesign> designs{
      {"pairs",
       "Two classes split by a few features, some of them near copies",
       500,
       50,
       {true_spec("8"),
        pairs_spec("4"),
        {"noise", "0", RealRange{0, 1e6}, "Deviation of the noise added before taking the sign"}},
       make_pairs},
      {"cohort",
       "Weak effects and correlated features; by default two overlapping classes",
       20000,
       2000,
       {true_spec("40"),
        pairs_spec("10"),
        {"factors", "20", IntegerRange{1, 1000}, "Hidden factors that correlate the features"},
        {"outcome", "classes", outcome_names,
         "Written to obs/label; to obs/time and obs/event; or to obs/y"}},
       make_cohort},
      {"clusters",
       "Clusters that differ in some features, among noise",
       5000,
       2000,
       {true_spec("100"), {"clusters", "6", IntegerRange{2, 100}, "Equally likely clusters"}},
       make_clusters},
      cells_design(),
  };
  return designs;
}

const SimulationDesign& find_simulation_design(std::string_view name) {
  Names names;
  for (const SimulationDesign& design : simulation_designs()) {
    if (design.name == name) return design;
    names.push_back(design.name);
  }
  throw input_error("unknown design '{}'.{} The designs are: {}.", name, did_you_mean(name, names),
                    list_names(names));
}

}  // namespace cosift
