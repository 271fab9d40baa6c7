#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cohort/training_set.h"
#include "io/cohort/input_file.h"

namespace cosift {

/// One number of a model that comes from an annotation: its value, or whether it has some level.
struct CovariateTerm {
  enum class Role : std::uint8_t { plain, reference, study, offset };

  std::string column;
  std::string level;        ///< Empty for a numeric annotation.
  Role role = Role::plain;  ///< Unless one of a column's levels is the reference, the first is.

  std::string name() const { return level.empty() ? column : column + "=" + level; }
};

/// An annotation of numbers is one term, unless the file or `categorical` says otherwise. Any other
/// has a term for each level among `rows`.
std::vector<CovariateTerm> covariate_terms(const InputFile& file, const Indices& rows,
                                           const Names& columns, const Names& categorical);

/// For each term, the position of the level that it is compared with, or no_reference for a number.
Indices reference_levels(const std::vector<CovariateTerm>& terms);

/// The terms' values for `rows`. Refuses a missing value, and a level that has no term. Those of
/// the studies are left at zero.
Covariates covariate_values(const InputFile& file, const Indices& rows,
                            const std::vector<CovariateTerm>& terms);

/// A note for each column whose values are levels of the terms in another spelling.
Names respelled_levels(const InputFile& file, const Indices& rows,
                       const std::vector<CovariateTerm>& terms);

/// An annotation's values for `rows`. Refuses a missing one; the error mentions `option`. Values
/// that differ only in spelling are refused, merged or kept, as the file's options say.
Names complete_column(const InputFile& file, const Indices& rows, const std::string& column,
                      std::string_view option);

/// The same as numbers, with either decimal mark.
std::vector<double> numeric_column(const InputFile& file, const Indices& rows,
                                   const std::string& column, std::string_view option);

}  // namespace cosift
