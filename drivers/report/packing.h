#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "drivers/results/method_labels.h"
#include "io/output/json.h"
#include "io/output/table.h"

namespace cosift {

/// JSON text that cannot end a script element.
std::string script_json(const Json& json);

enum class Digits : std::uint8_t { six, all };

struct Packed {
  std::string json;
  Index rows = 0;
};

/// These rows as such text, which columns.js reads: a list of columns, each with its `name` and
/// `values`. A column of text has its distinct `texts`, and positions among those as values.
/// Methods get their labels. It ends with the row that takes it past `bytes`.
Packed packed(const Table& table, const Indices& rows, const Indices& columns,
              const MethodLabels& labels, Digits digits,
              Index bytes = std::numeric_limits<Index>::max());

}  // namespace cosift
