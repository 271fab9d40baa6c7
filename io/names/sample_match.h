#pragma once

#include "engine/base/text.h"
#include "io/names/name_index.h"

namespace cosift {

/// Which of some IDs is each sample's.
struct SampleMatch {
  static constexpr Index none = NameIndex::none;

  Indices rows;  ///< For each sample, the first place of its ID, or none.
  Index matched = 0;
  Index exact = 0;
  Index ambiguous = 0;         ///< Samples that resemble an ID, but not one to one.
  std::string ambiguity = {};  ///< An example of that, as a clause.
  Names notes = {};            ///< How the inexact ones were matched.
  Names warnings = {};

  /// How many of the names are known to be those of samples.
  Index recognised() const { return matched + ambiguous; }
};

/// By the exact name; then by ever looser forms, each only where no other sample and no other ID
/// has the same form. IDs may repeat, and empty ones match nothing.
SampleMatch match_samples(const Names& samples, const Names& ids);

/// By the exact name alone.
SampleMatch match_samples_exactly(const Names& samples, const Names& ids);

}  // namespace cosift
