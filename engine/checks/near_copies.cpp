#include "engine/checks/near_copies.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/base/random.h"
#include "engine/checks/some_values.h"

namespace cosift {
namespace {

// Approximate nearest neighbours, from the leaves of random projection trees.
class ProjectionForest {
 public:
  struct Neighbour {
    float squared_distance = INFINITY;
    std::int32_t sample = -1;
  };

  explicit ProjectionForest(const Sketches::Points& points)
      : points_(points),
        kept_(std::min<Index>(20, points.cols() - 1)),
        neighbours_(points.cols() * kept_) {}

  void add_tree() {
    std::vector<Projected> samples(points_.cols());
    for (Index i = 0; i < points_.cols(); ++i) samples[i].second = static_cast<std::int32_t>(i);
    split(samples);
  }

  /// Nearest first.
  std::span<const Neighbour> of(Index sample) const {
    return std::span(neighbours_).subspan(sample * kept_, kept_);
  }

 private:
  using Projected = std::pair<float, std::int32_t>;

  // Halves the samples along the line through two of them.
  void split(std::span<Projected> samples) {
    const Index count = std::ssize(samples);
    if (count <= 2 * (kept_ + 1)) {
      compare_all(samples);
      return;
    }
    const auto any = [&] { return points_.col(samples[random_.below(count, draws_++)].second); };
    Eigen::Vector<float, Sketches::size> direction = any();
    direction -= any();
    for (auto& [place, sample] : samples) place = direction.dot(points_.col(sample));
    std::ranges::nth_element(samples, samples.begin() + count / 2);
    split(samples.first(count / 2));
    split(samples.subspan(count / 2));
  }

  void compare_all(std::span<const Projected> samples) {
    for (const auto& [a_place, a] : samples) {
      for (const auto& [b_place, b] : samples) {
        if (a == b) break;
        const float squared_distance = (points_.col(a) - points_.col(b)).squaredNorm();
        offer(a, {squared_distance, b});
        offer(b, {squared_distance, a});
      }
    }
  }

  void offer(Index sample, Neighbour found) {
    const auto list = std::span(neighbours_).subspan(sample * kept_, kept_);
    if (!(found.squared_distance < list.back().squared_distance) ||
        std::ranges::count(list, found.sample, &Neighbour::sample) > 0)
      return;
    Index k = kept_ - 1;
    for (; k > 0 && list[k - 1].squared_distance > found.squared_distance; --k)
      list[k] = list[k - 1];
    list[k] = found;
  }

  const Sketches::Points& points_;
  Index kept_;
  std::vector<Neighbour> neighbours_;
  RandomTable random_{1, Stream::sketches};
  Index draws_ = 0;
};

// k times the logarithm of the step from the k-th neighbour's distance to the next one's. Among
// unrelated samples in D dimensions, it is exponential with the mean 1/D.
double step_after(std::span<const ProjectionForest::Neighbour> list, Index k) {
  return real(k) * std::log(list[k].squared_distance / list[k - 1].squared_distance) / 2;
}

// One for each sample whose nearest few are `ratio` times nearer than the next.
std::vector<Indices> isolated_sets(const ProjectionForest& forest, Index count, double ratio) {
  std::vector<double> steps;
  std::vector<double> reaches;
  for (const Index i : evenly_spaced(sequence(count), 200)) {
    const auto list = forest.of(i);
    reaches.push_back(list.back().squared_distance);
    for (Index k = 1; k < std::ssize(list); ++k) {
      if (const double step = step_after(list, k); step > 0) steps.push_back(step);
    }
  }
  if (steps.empty()) return {};
  // In few dimensions, some samples are near each other by chance.
  const double least_step = std::log(20 * real(count)) * median_of(steps) / std::numbers::ln2;
  // Two outliers are not copies merely for being far from the rest.
  const double reach = median_of(reaches);
  std::vector<Indices> sets;
  for (Index i = 0; i < count; ++i) {
    const auto list = forest.of(i);
    for (Index k = std::ssize(list) - 1; k > 0; --k) {
      const double beyond = std::min<double>(list[k].squared_distance, reach);
      const bool is_near = ratio * ratio * list[k - 1].squared_distance < beyond;
      if (!is_near || list[k - 1].squared_distance == 0 || step_after(list, k) < least_step)
        continue;
      Indices& set = sets.emplace_back(1, i);
      for (const auto& neighbour : list.first(k)) set.push_back(neighbour.sample);
      break;
    }
  }
  return sets;
}

}  // namespace

std::vector<Indices> near_copies(const Sketches::Points& points,
                                 const std::function<bool(const Indices&)>& is_of_one_outcome) {
  const Index count = points.cols();
  if (count < 4) return {};
  ProjectionForest forest(points);
  // The more samples have a partner, the surer that the design has replicates, and the less near
  // they need be. A dozen sets or fewer may be subtypes.
  const auto search = [&] {
    std::vector<Indices> loose = isolated_sets(forest, count, 1.25);
    const Index isolated = std::ssize(loose);
    std::erase_if(loose, [&](const Indices& set) {
      return 12 * std::ssize(set) >= count || !is_of_one_outcome(set);
    });
    const std::vector<Indices> near = isolated_sets(forest, count, 2);
    if (2 * std::ssize(loose) >= count && 5 * std::ssize(loose) >= 4 * isolated)
      return concatenated(loose, near);
    return 10 * std::ssize(near) >= count ? near : isolated_sets(forest, count, 3);
  };
  // A few trees show whether there are copies, and only then do more look for all of them.
  for (Index tree = 0; tree < std::clamp<Index>(10'000 / count, 1, 8); ++tree) forest.add_tree();
  if (isolated_sets(forest, count, 2).empty() &&
      10 * std::ssize(isolated_sets(forest, count, 1.25)) < count)
    return {};
  for (Index tree = 0; tree < 16; ++tree) forest.add_tree();
  return search();
}

}  // namespace cosift
