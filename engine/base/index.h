#pragma once

#include <algorithm>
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

/// At most the first `count` values.
template <class T>
std::vector<T> first_of(std::vector<T> values, Index count) {
  if (std::ssize(values) > count) values.resize(count);
  return values;
}

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::ranges::sort(values);
  return values;
}

/// Where each of `wanted` stands in the rising list `all`, which holds them.
inline Indices positions_in(const Indices& all, Indices wanted) {
  for (Index& value : wanted) value = std::ranges::lower_bound(all, value) - all.begin();
  return wanted;
}

/// A count as a real number, for arithmetic.
template <class Whole>
double real(Whole count) {
  return static_cast<double>(count);
}

template <class T>
std::vector<T> distinct(std::vector<T> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

template <class T>
std::vector<T> concatenated(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// One member of each item.
template <class Item, class T>
std::vector<T> each(const std::vector<Item>& items, T Item::* member) {
  std::vector<T> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*member);
  return values;
}

}  // namespace cosift
