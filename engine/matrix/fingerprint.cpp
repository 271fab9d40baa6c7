#include "engine/matrix/fingerprint.h"

#include <xxhash.h>

#include <string>

#include "engine/matrix/partition.h"

namespace cosift {

std::uint64_t fingerprint(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t fingerprint(const Names& names, std::uint64_t seed) {
  for (const std::string& name : names) seed = fingerprint(std::as_bytes(std::span(name)), seed);
  return seed;
}

std::uint64_t fingerprint(const Samples& samples) {
  const RowMatrix& matrix = samples.matrix;
  std::vector<std::int32_t> buffer;
  auto number = static_cast<std::uint64_t>(local_range(samples.comm, samples.local_count()).begin);
  std::uint64_t total = 0;
  for (const Index row : samples.rows) {
    matrix.with_row(row, [&](auto values) {
      std::uint64_t seed = number++;
      if (matrix.is_sparse()) {
        const std::span columns(matrix.columns_of(row).widened(std::ssize(values), buffer),
                                values.size());
        seed = fingerprint(std::as_bytes(columns), seed);
      }
      total += fingerprint(std::as_bytes(values), seed);
    });
  }
  samples.comm.wrapping_sum({&total, 1});
  return total;
}

std::vector<std::uint64_t> column_fingerprints(const Samples& samples, const Indices& columns) {
  auto number = static_cast<std::uint64_t>(local_range(samples.comm, samples.local_count()).begin);
  std::vector<std::uint64_t> totals(columns.size());
  std::vector<double> values(columns.size());
  for (const Index row : samples.rows) {
    samples.matrix.read(row, columns, values.data());
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double value = values[k] + 0.0;  // −0 is 0.
      totals[k] += fingerprint(std::as_bytes(std::span(&value, 1)), number);
    }
    ++number;
  }
  samples.comm.wrapping_sum(totals);
  return totals;
}

}  // namespace cosift
