#include "engine/models/gene_tests/saddlepoint.h"

#include <algorithm>

namespace cosift {
namespace {

constexpr Index nodes_a_side = 255;

// Collective. The occupied bins. They are narrow, since the largest residual decides a far tail.
std::vector<ValueBin> residual_bins(const Communicator& comm, const Vector& residuals) {
  constexpr Index count = 512;
  const double variance = comm.sum(residuals.squaredNorm()) / real(comm.sum(residuals.size()));
  const double scale = variance > 0 ? 1 / std::sqrt(variance) : 0;
  std::vector<ValueBin> bins(count);
  for (const double residual : residuals) add_to_histogram(bins, scale * residual);
  comm.sum(std::span(&bins[0].count, 2 * count));
  std::erase_if(bins, [](const ValueBin& bin) { return bin.count == 0; });
  return bins;
}

}  // namespace

ScoreDistribution::ScoreDistribution(const Communicator& comm, const Vector& residuals) {
  const std::vector<ValueBin> bins = residual_bins(comm, residuals);
  const Array counts = to_vector(each(bins, &ValueBin::count));
  const Array values = to_vector(each(bins, &ValueBin::sum)).array() / counts;
  // φ bends where u times the range is about the logarithm of the samples, and is straight beyond.
  unit_ = 16 / std::max(values.maxCoeff() - values.minCoeff(), 1.0);
  for (Index k = -nodes_a_side; k <= nodes_a_side; ++k) {
    const double u = unit_ * real(k) / real(nodes_a_side + 1 - std::abs(k));
    const double peak = (u * values).maxCoeff();
    const Array tilted = counts * (u * values - peak).max(-100).exp();
    nodes_.push_back(
        {u, peak + std::log(tilted.sum() / counts.sum()), (tilted * values).sum() / tilted.sum()});
  }
}

// Hermite's cubic between two nodes, and the tangent beyond the last.
ScoreDistribution::Derivatives ScoreDistribution::phi(double u) const {
  const double place = nodes_a_side + (nodes_a_side + 1) * u / (std::abs(u) + unit_);
  if (place <= 0 || place >= 2 * nodes_a_side) {
    const Node& last = u < 0 ? nodes_.front() : nodes_.back();
    return {last.value + last.slope * (u - last.u), last.slope, 0};
  }
  const Node& left = nodes_[static_cast<Index>(place)];
  const Node& right = nodes_[static_cast<Index>(place) + 1];
  const double inverse = 1 / (right.u - left.u);
  const double chord = (right.value - left.value) * inverse;
  const double square = (3 * chord - 2 * left.slope - right.slope) * inverse;
  const double cube = (left.slope + right.slope - 2 * chord) * inverse * inverse;
  const double d = u - left.u;
  return {left.value + d * (left.slope + d * (square + d * cube)),
          left.slope + d * (2 * square + 3 * d * cube), std::max(2 * square + 6 * d * cube, 0.0)};
}

double ScoreDistribution::deviate(std::span<const ValueBin> gene, double z) const {
  constexpr int most_steps = 100;
  constexpr double tolerance = 1e-3;
  // The variance within the bins counts as normal noise. With a little of that, even the largest
  // possible score has a saddlepoint.
  constexpr double least_noise = 2e-3;
  double samples = 0;
  double between = 0;
  for (const auto& [count, sum] : gene) {
    samples += count;
    if (count > 0) between += sum * sum / count;
  }
  const double noise = std::max(1 - between / samples, least_noise);
  const double scale = std::copysign(1 / std::sqrt(samples), z);
  const auto cumulants = [&](double t) {
    Derivatives total{noise * t * t / 2, noise * t, noise};
    for (const auto& [count, sum] : gene) {
      if (count == 0) continue;
      const double x = scale * sum / count;
      const auto [value, slope, curvature] = phi(t * x);
      total[0] += count * value;
      total[1] += count * x * slope;
      total[2] += count * x * x * curvature;
    }
    return total;
  };
  // Newton's method for the t at which the slope is the score, kept within a bracket.
  const double score = std::abs(z);
  double low = 0;
  double high = score / noise;
  double t = score;
  Derivatives k = cumulants(t);
  for (int step = 0; step < most_steps && std::abs(k[1] - score) > tolerance * std::sqrt(k[2]);
       ++step) {
    (k[1] < score ? low : high) = t;
    t += (score - k[1]) / k[2];
    if (t <= low || t >= high) t = (low + high) / 2;
    k = cumulants(t);
  }
  // Barndorff-Nielsen's r*.
  const double w = std::sqrt(std::max(2 * (t * score - k[0]), tolerance));
  return std::copysign(std::max(w + std::log(t * std::sqrt(k[2]) / w) / w, 0.0), z);
}

}  // namespace cosift
