#include "engine/checks/sample_memory.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cosift {
namespace {

// Unrelated samples' sums differ by about 1.4. Rounding to one decimal moves them by under 0.2.
constexpr float widest_radius = 0.25F;

Index sums_for(Index genes) {
  return std::min<Index>(genes / 2, Sketch::most_sums);
}

// SplitMix64's mixer. Stored models depend on these bits.
constexpr std::uint64_t signs_of_gene(std::uint64_t gene) {
  std::uint64_t bits = (gene + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

float sketch_distance(const Sketch& a, const Sketch& b) {
  float largest = 0;
  for (int k = 0; k < Sketch::most_sums; ++k)
    largest = std::max(largest, std::abs(a.sums[k] - b.sums[k]));
  return largest;
}

// Whether their distance is below `radius`. A count compiles to vector code, and a maximum does
// not.
bool are_sketches_within(const Sketch& a, const Sketch& b, float radius) {
  int near = 0;
  for (int k = 0; k < Sketch::most_sums; ++k)
    near += std::abs(a.sums[k] - b.sums[k]) < radius ? 1 : 0;
  return near == Sketch::most_sums;
}

float first_sum(const Sketch& sketch) {
  return sketch.sums[0];
}

}  // namespace

Sketch Sketch::of(std::span<const double> standardised) {
  const Index count = sums_for(std::ssize(standardised));
  std::array<double, most_sums> totals{};
  for (std::size_t j = 0; j < standardised.size(); ++j) {
    const std::array signed_value{standardised[j], -standardised[j]};
    std::uint64_t signs = signs_of_gene(j);
    for (Index k = 0; k < count; ++k, signs >>= 1U) totals[k] += signed_value[signs & 1U];
  }
  // Beyond this a sample is like no other, and a float would overflow.
  constexpr double largest_sum = 1e30;
  Sketch sketch;
  for (Index k = 0; k < count; ++k) {
    const double sum = totals[k] / std::sqrt(real(standardised.size()));
    sketch.sums[k] = static_cast<float>(std::clamp(sum, -largest_sum, largest_sum));
  }
  return sketch;
}

SampleMemory memory_of(std::vector<Sketch> sketches, Index genes, bool has_fractions) {
  if (sums_for(genes) < 2) return {};
  // Two unrelated samples are this near once in 10¹⁰ times.
  const auto by_chance = static_cast<float>(1.75 * std::pow(1e-10, 1 / real(sums_for(genes))));
  constexpr float of_copies = 1e-3F;
  constexpr float of_float_rounding = 1e-5F;
  std::ranges::sort(sketches, {}, first_sum);
  const Index count = std::ssize(sketches);
  for (Index i = 0; i < count; ++i) {
    float nearest = has_fractions ? 2 : 0;
    for (const Index step : {-1, 1}) {
      for (Index k = i + step; k >= 0 && k < count; k += step) {
        if (std::abs(first_sum(sketches[k]) - first_sum(sketches[i])) >= nearest) break;
        if (!are_sketches_within(sketches[i], sketches[k], nearest)) continue;
        const float distance = sketch_distance(sketches[i], sketches[k]);
        if (distance > of_copies) nearest = distance;
      }
    }
    // Where samples crowd, as cells of one type do, the radius shrinks faster than their distance.
    sketches[i].radius =
        std::clamp(nearest * nearest / 16, of_float_rounding, std::min(by_chance, widest_radius));
  }
  return sketches;
}

bool remembers(const SampleMemory& memory, const Sketch& sketch) {
  const auto first =
      std::ranges::lower_bound(memory, first_sum(sketch) - widest_radius, {}, first_sum);
  const auto last =
      std::ranges::upper_bound(memory, first_sum(sketch) + widest_radius, {}, first_sum);
  return std::any_of(first, last, [&](const Sketch& known) {
    return are_sketches_within(known, sketch, known.radius);
  });
}

}  // namespace cosift
