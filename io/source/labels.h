#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/folds.h"
#include "engine/base/text.h"
#include "io/source/source.h"

namespace cosift {

/// An annotation read as classes.
struct Labels {
  static constexpr int none = unlabelled;

  Names classes;           ///< Sorted: by value if all are numbers, otherwise as text.
  std::vector<int> codes;  ///< For each sample, a position in `classes`, or none.

  static Labels from_values(const Names& values);

  /// For each sample, its class, or an empty name.
  Names values() const;
  Indices class_sizes() const;
  /// The samples that have a class.
  Indices labelled() const;
  /// Samples of the other classes get none. Errors mention `option`.
  Labels restricted_to(const Names& wanted, std::string_view option) const;

  /// The sets of classes whose names differ only in letter case, or spell one number.
  std::vector<Names> respellings() const;
  /// Each such set as one class, under its most common spelling.
  Labels merged() const;
};

/// The class that `name` spells: exactly, or else alone in letter case or in numeric value.
std::optional<int> find_class(const Names& classes, const std::string& name);

/// As find_class, but refuses a name that is not there. The error mentions `option`.
int require_class(const Names& classes, const std::string& name, std::string_view option);

/// The refusal of one of a column's `respellings`.
Error respelling_error(const std::string& column, const Names& spellings);

}  // namespace cosift
