#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/text.h"
#include "engine/matrix/samples.h"

namespace cosift {

// 64-bit hashes that do not depend on how the samples are split among ranks.

std::uint64_t fingerprint(std::span<const std::byte> bytes, std::uint64_t seed = 0);

std::uint64_t fingerprint(const Names& names, std::uint64_t seed = 0);

/// Collective. Of all stored values.
std::uint64_t fingerprint(const Samples& samples);

/// Collective. Of each of some rising columns.
std::vector<std::uint64_t> column_fingerprints(const Samples& samples, const Indices& columns);

}  // namespace cosift
