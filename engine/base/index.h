#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace cosift {

using Index = std::ptrdiff_t;
using Indices = std::vector<Index>;

/// The half-open interval [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
};

/// begin, begin + 1, …, end − 1.
inline Indices sequence(Range range) {
  Indices indices(range.size());
  std::iota(indices.begin(), indices.end(), range.begin);
  return indices;
}

inline Indices sequence(Index count) {
  return sequence({0, count});
}

/// The positions below `count` at which `holds` is true.
template <class Predicate>
Indices where(Index count, Predicate holds) {
  Indices positions;
  for (Index i = 0; i < count; ++i) {
    if (holds(i)) positions.push_back(i);
  }
  return positions;
}

template <class T>
std::vector<T> pick(const std::vector<T>& values, std::span<const Index> positions) {
  std::vector<T> picked;
  picked.reserve(positions.size());
  for (const Index position : positions) picked.push_back(values[position]);
  return picked;
}

}  // namespace cosift
