#include "engine/simulate/cells.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/algebra.h"
#include "engine/base/random.h"

namespace cosift {
namespace {

// Standard deviations of natural logarithms.
constexpr double gene_spread = 1.5;
constexpr double type_spread = 0.1;
constexpr double donor_spread = 0.1;
constexpr double depth_spread = 0.4;

constexpr double marker_fold = 4;
constexpr double relative_marker_fold = 2;

bool is_relative(Index type) {
  return type % 3 == 2;
}

Array lognormals(const RandomTable& random, Index row, Index count, double spread) {
  Array values(count);
  random.normals(row, entries(values));
  return (spread * values).exp();
}

// The count at a quantile of a negative binomial whose variance is mean + dispersion·mean².
double count_at(double quantile, double mean, double dispersion) {
  // The chance of a zero is at least 1 − mean, which spares most genes a power.
  if (quantile < 1 - mean) return 0;
  const double size = 1 / dispersion;
  double chance = std::pow(1 + dispersion * mean, -size);
  double count = 0;
  double below = chance;
  while (below < quantile && chance > 0) {
    chance *= (count + size) / (count + 1) * mean / (mean + size);
    below += chance;
    ++count;
  }
  return count;
}

Simulation make_cells(Index columns, const Params& params, std::uint64_t seed) {
  const Index types = params.integer("types");
  const Index donors = params.integer("donors");
  const auto markers = static_cast<Index>(std::ceil(params.real("markers") * real(columns)));
  const Array base = lognormals({seed, Stream::simulated_weights}, 0, columns, gene_spread);
  Matrix rates(columns, types);
  std::vector<double> true_weights(columns);
  for (Index type = 0; type < types; ++type) {
    if (is_relative(type)) {
      rates.col(type) = rates.col(type - 1);
    } else {
      rates.col(type) =
          base * lognormals({seed, Stream::simulated_centres}, type, columns, type_spread);
    }
    const double fold = is_relative(type) ? relative_marker_fold : marker_fold;
    for (Index j = type; j < markers; j += types) {
      rates(j, type) *= fold;
      true_weights[j] = std::log2(fold);
    }
  }
  rates.array().rowwise() /= rates.colwise().sum().eval().array();
  Matrix donor_factors(columns, donors);
  for (Index donor = 0; donor < donors; ++donor)
    donor_factors.col(donor) =
        lognormals({seed, Stream::simulated_factors}, donor, columns, donor_spread);
  Array bounds = lognormals({seed, Stream::simulated_signs}, 0, types, params.real("imbalance"));
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());

  const RandomTable labels(seed, Stream::simulated_labels);
  const auto donor_of = [=](Index cell) { return static_cast<int>(labels.below(donors, cell, 1)); };
  const auto draw = [=, depth = params.real("depth") * real(columns),
                     dispersion = params.real("dispersion")](Index cell, std::span<double> x) {
    const Index type = (bounds.head(types - 1) < labels.uniform(cell) * bounds[types - 1]).count();
    const double total =
        depth * lognormals({seed, Stream::simulated_noise}, cell, 1, depth_spread)[0];
    const Array means = total * rates.col(type).cwiseProduct(donor_factors.col(donor_of(cell)));
    const RandomTable quantiles(seed, Stream::simulated_values);
    for (Index j = 0; j < columns; ++j)
      x[j] = count_at(quantiles.uniform(cell, j), means[j], dispersion);
    return static_cast<int>(type);
  };
  return {.classes = static_cast<int>(types),
          .true_weights = true_weights,
          .draw = draw,
          .class_prefix = "type",
          .is_sparse = true,
          .donors = static_cast<int>(donors),
          .donor_of = donor_of};
}

}  // namespace

SimulationDesign cells_design() {
  return {
      "cells",
      "Sparse counts of cell types of unequal size, some closely related, with obs/donor",
      20000,
      20000,
      {{"types", "30", IntegerRange{2, 1000}, "Every third is a close relative of the one before"},
       {"imbalance", "0.7", RealRange{0, 5}, "The deviation of the logarithms of the types' sizes"},
       {"markers", "0.075", RealRange{0, 1},
        "The share of genes that mark a type; they come first"},
       {"donors", "8", IntegerRange{1, 1000}, "Each shifts every gene a little"},
       {"depth", "0.06", RealRange{0.001, 100}, "The mean count of a gene in a typical cell"},
       {"dispersion", "0.3", RealRange{0.05, 10}, "The variance is mean + dispersion × mean²"}},
      make_cells};
}

}  // namespace cosift
