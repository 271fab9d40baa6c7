#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/params.h"
#include "engine/cohort/outcome.h"

namespace cosift {

/// An endless cohort with known truth. A sample depends only on the seed and on its number.
struct Simulation {
  /// A time and whether it ended in the event; or a response.
  struct Measurement {
    double value;
    int event = 0;
  };

  int classes = 2;
  std::vector<double> true_weights;  ///< One a feature; zero for noise.
  /// Fills in the features of the sample with the given number, and returns its class.
  std::function<int(Index sample, std::span<double> features)> draw;
  OutcomeKind outcome = OutcomeKind::classes;
  /// Any other outcome than classes, of a sample whose features have been drawn.
  std::function<Measurement(Index sample, std::span<const double> features)> measure = {};
  std::string class_prefix = {};  ///< Of the classes' names, before their numbers.
  bool is_sparse = false;         ///< Whether most values are zero.
  int donors = 0;
  std::function<int(Index sample)> donor_of = {};
};

struct SimulationDesign {
  std::string name;
  std::string summary;
  Index default_rows;
  Index default_columns;
  std::vector<ParamSpec> params;
  /// Refuses parameters that do not fit the number of columns.
  Simulation (*make)(Index columns, const Params& params, std::uint64_t seed);
};

const std::vector<SimulationDesign>& simulation_designs();

/// Refuses an unknown name.
const SimulationDesign& find_simulation_design(std::string_view name);

}  // namespace cosift
