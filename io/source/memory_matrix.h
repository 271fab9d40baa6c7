#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "io/source/source.h"

namespace cosift {

/// A caller's array of samples by genes. It must outlive what is read from it, and is never
/// written.
struct MemoryMatrix {
  enum class Layout : std::uint8_t { by_rows, by_columns, csr };

  std::variant<const float*, const double*> values;
  Layout layout;
  Range rows;  ///< Its place among the rows of all ranks.
  Index columns;
  const std::int32_t* places = nullptr;  ///< For CSR: each value's column,
  Index stored = 0;                      ///< how many values there are,
  Indices offsets = {};                  ///< and where each row starts and the last ends.
};

/// Consecutive whole rows are lent, unless the array is by columns. Anything else is copied, as
/// float if that loses nothing. Refuses a CSR matrix that is not sound, and calls it `name`.
/// The facts on its storage are this rank's own.
StoredMatrix memory_matrix(MemoryMatrix held, Index rows_of_all_ranks, const std::string& name);

}  // namespace cosift
