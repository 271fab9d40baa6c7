// Prints, as JSON, how fast the fused pass reads a float32 matrix in each precision, and how fast
// plain loops can. Usage: [mpirun -n RANKS] pass_bandwidth ROWS COLUMNS

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "engine/base/random.h"
#include "engine/families/family.h"
#include "engine/parallel/mpi_runtime.h"

namespace cosift {
namespace {

// Nothing but reading, in several streams at once, with and without prefetching.
template <int Streams, bool Prefetch>
[[gnu::always_inline]] inline float read_all(std::span<const float> values) {
  constexpr std::size_t line = 16;
  constexpr std::size_t ahead = 1024;
  const std::size_t length = (values.size() - ahead) / Streams / line * line;
  std::array<std::array<float, line>, Streams> sums{};
  for (std::size_t first = 0; first < length; first += line) {
    for (std::size_t s = 0; s < Streams; ++s) {
      const float* from = &values[s * length + first];
      if constexpr (Prefetch) __builtin_prefetch(from + ahead, 0, 2);
      for (std::size_t k = 0; k < line; ++k) sums[s][k] += from[k];
    }
  }
  float total = 0;
  for (const auto& stream : sums) total += std::accumulate(stream.begin(), stream.end(), 0.0F);
  return total;
}

constexpr int read_variants = 4;

#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
float read_variant(int variant, std::span<const float> values) {
  switch (variant) {
    case 0:
      return read_all<1, true>(values);
    case 1:
      return read_all<4, false>(values);
    case 2:
      return read_all<4, true>(values);
    default:
      return read_all<8, false>(values);
  }
}

template <class Work>
double seconds_of(const Communicator& comm, Work work) {
  comm.sum(0.0);
  const auto began = std::chrono::steady_clock::now();
  comm.sum(static_cast<double>(work()));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void measure(Index rows, Index columns) {
  const Communicator comm = Communicator::world();
  RowMatrix matrix = RowMatrix::allocate<float>(comm.share_of(rows).size(), columns);
  const std::span<float> values = matrix.values<float>();
  std::vector<double> pool(1'000'003);
  RandomTable(1, Stream::simulated_values).normals(0, pool);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(pool[i % pool.size()]);
  const Design design = Design::standardised_with_intercept(Samples::all_of(comm, matrix));
  const Vector coefficients = Vector::Constant(design.columns(), 0.01);
  const Family family(comm, Logistic{Vector::Ones(design.local_samples())});

  Loss loss;
  std::vector<double> full;
  std::vector<double> single;
  std::vector<std::vector<double>> plain(read_variants);
  for (int round = 0; round < 11; ++round) {
    full.push_back(seconds_of(comm, [&] {
      loss = family.at(design, coefficients);
      return loss.value;
    }));
    single.push_back(seconds_of(comm, [&] {
      family.step(design, loss, coefficients);
      return loss.value;
    }));
    for (int variant = 0; variant < read_variants; ++variant) {
      plain[variant].push_back(seconds_of(comm, [&] { return read_variant(variant, values); }));
    }
  }
  double fastest_read = INFINITY;
  for (const auto& times : plain) fastest_read = std::min(fastest_read, median(times));
  const double gigabytes = static_cast<double>(comm.sum(matrix.bytes())) / 1e9;
  if (comm.is_root()) {
    fmt::print("{{\"read\": {}, \"single\": {}, \"double\": {}}}\n", gigabytes / fastest_read,
               gigabytes / median(single), gigabytes / median(full));
  }
}

}  // namespace
}  // namespace cosift

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const cosift::MpiRuntime runtime;
  cosift::measure(std::strtol(argv[1], nullptr, 10), std::strtol(argv[2], nullptr, 10));
}
