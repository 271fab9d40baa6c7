#pragma once

#include <optional>
#include <vector>

#include "drivers/run/input.h"
#include "io/cohort/subset.h"

namespace cosift {

/// The part of DATA that is used.
struct SubsetOptions {
  std::vector<Condition> samples = {};
  std::vector<Condition> genes = {};
  Names complete = {};               ///< Samples that lack any of these annotations are left out.
  Names pseudobulk = {};             ///< The chosen cells are summed by these annotations.
  bool is_remembered = false;        ///< Whether a model asks for that, and not the user.
  std::optional<Index> memory = {};  ///< What a rank may use for the sums, if the user said.
};

/// Collective. The file as if it held only the chosen samples, or their sums. It keeps all its
/// genes, since a sample's total covers them.
InputFile open_samples(const Job& job, DataOptions data, const SubsetOptions& subset);

/// Collective. The same with only the chosen genes too.
InputFile open_subset(const Job& job, const DataOptions& data, const SubsetOptions& subset);

}  // namespace cosift
