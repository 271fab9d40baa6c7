#include "engine/base/random.h"

#include <Random123/philox.h>

#include <Random123/boxmuller.hpp>
#include <Random123/uniform.hpp>
#include <algorithm>
#include <utility>

namespace cosift {
namespace {

using Generator = r123::Philox4x64;

Generator::ctr_type bits(std::uint64_t seed, Stream stream, Index row, Index column) {
  return Generator()({{static_cast<std::uint64_t>(row), static_cast<std::uint64_t>(column), 0, 0}},
                     {{seed, static_cast<std::uint64_t>(stream)}});
}

}  // namespace

double RandomTable::uniform(Index row, Index column) const {
  return r123::u01fixedpt<double>(bits(seed_, stream_, row, column)[0]);
}

Index RandomTable::below(Index count, Index row, Index column) const {
  return static_cast<Index>(bits(seed_, stream_, row, column)[0] % count);
}

void RandomTable::normals(Index row, std::span<double> out) const {
  for (Index first = 0; first < std::ssize(out); first += 4) {
    const auto words = bits(seed_, stream_, row, first);
    const auto low = r123::boxmuller(words[0], words[1]);
    const auto high = r123::boxmuller(words[2], words[3]);
    const std::array values{low.x, low.y, high.x, high.y};
    std::copy_n(values.begin(), std::min<Index>(4, std::ssize(out) - first), &out[first]);
  }
}

Indices RandomTable::permutation(Index count, Index row) const {
  Indices order = sequence(count);
  for (Index i = 1; i < count; ++i) std::swap(order[i], order[below(i + 1, row, i)]);
  return order;
}

}  // namespace cosift
