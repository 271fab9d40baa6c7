#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/commands/command.h"
#include "engine/models/pipeline.h"
#include "io/output/table.h"

namespace cosift {

/// One point of a sweep.
struct Trial {
  Setting setting;
  std::optional<Index> top = {};  ///< If the grid varies --top.
  std::string failure = {};       ///< Why it cannot be run, or did not finish.

  Recipe recipe(Recipe base) const;
  /// Its value on an axis; empty if its method has no such parameter.
  Cell value_of(const std::string& axis) const;
};

struct Grid {
  Names axes;
  std::vector<Trial> trials;  ///< Method after method; the last axis varies fastest.

  /// From --method, --param and --grid.
  static Grid of(const Context& context);

  /// "sbl at iterations=5, prune=0.1".
  std::string describe(const Trial& trial) const;
};

}  // namespace cosift
