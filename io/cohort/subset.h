#pragma once

#include <string>
#include <vector>

#include "io/cohort/input_file.h"

namespace cosift {

/// An annotation, and the values of it that are wanted.
struct Condition {
  std::string column;
  Names values = {};  ///< For genes there may be none: the annotation is then a yes or a no.
};

/// Some rising samples or features of a file, and what to say of the others.
struct Subset {
  Indices kept;
  Names notes = {};
  Names warnings = {};
};

// These are for the root. They refuse a value that is not there, and a subset with nothing in it.

/// The samples that meet all conditions, and that have a value in each of the `complete` columns.
Subset samples_where(const InputFile& file, const std::vector<Condition>& conditions,
                     const Names& complete = {});

/// The features that meet all conditions.
Subset features_where(const InputFile& file, const std::vector<Condition>& conditions);

}  // namespace cosift
