#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/base/text.h"

namespace cosift {

/// Where each of some names first stands. For a million names it is several times faster than
/// std::unordered_map, which allocates for each. Empty names are nowhere.
class NameIndex {
 public:
  static constexpr Index none = -1;

  /// `names` must outlive this.
  explicit NameIndex(const Names& names);
  explicit NameIndex(Names&&) = delete;

  Index find(std::string_view name) const;
  /// For each of the names, its first place.
  const Indices& first_places() const { return first_places_; }
  /// The places at which a name first stands.
  Indices distinct_places() const;

 private:
  struct Slot {
    std::size_t hash = 0;
    Index place = none;
  };

  std::size_t slot_of(std::string_view name, std::size_t hash) const;

  const Names& names_;
  std::vector<Slot> slots_;  // A power of two of them, at most half filled.
  Indices first_places_;
};

}  // namespace cosift
