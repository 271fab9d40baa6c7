#include "io/names/name_index.h"

#include <bit>
#include <functional>

namespace cosift {

NameIndex::NameIndex(const Names& names)
    : names_(names),
      slots_(std::bit_ceil(2 * names.size() + 1)),
      first_places_(names.size(), none) {
  for (Index i = 0; i < std::ssize(names); ++i) {
    if (names[i].empty()) continue;
    const std::size_t hash = std::hash<std::string_view>()(names[i]);
    Slot& slot = slots_[slot_of(names[i], hash)];
    if (slot.place == none) slot = {hash, i};
    first_places_[i] = slot.place;
  }
}

std::size_t NameIndex::slot_of(std::string_view name, std::size_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t k = hash & mask;
  while (slots_[k].place != none && (slots_[k].hash != hash || names_[slots_[k].place] != name))
    k = (k + 1) & mask;
  return k;
}

Index NameIndex::find(std::string_view name) const {
  return slots_[slot_of(name, std::hash<std::string_view>()(name))].place;
}

Indices NameIndex::distinct_places() const {
  return where(std::ssize(names_), [&](Index i) { return first_places_[i] == i; });
}

}  // namespace cosift
