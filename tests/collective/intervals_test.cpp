#include "engine/evaluate/intervals.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/base/random.h"
#include "engine/models/linear_model.h"
#include "engine/parallel/communicator.h"

namespace cosift::test {
namespace {

// Each class's own score is raised by `gap` among unit normals. Samples of a group are alike.
struct Population {
  Indices sizes;
  double gap;
  int group_size = 1;

  Scores draw(std::uint64_t seed, Index times, std::vector<int>& groups) const {
    const auto classes = static_cast<int>(sizes.size());
    const RandomTable random(seed, Stream::simulated_values);
    std::vector<int> labels;
    for (int c = 0; c < classes; ++c) labels.insert(labels.end(), sizes[c] * times, c);
    std::vector<std::vector<double>> margins(classes);
    std::vector<double> own(classes);
    std::vector<double> shared(classes);
    for (int i = 0; i < std::ssize(labels); ++i) {
      random.normals(Index{2} * i, own);
      random.normals(Index{2} * (i / group_size) + 1, shared);
      if (group_size > 1) groups.push_back(i / group_size);
      for (int c = 0; c < classes; ++c)
        margins[c].push_back(gap * (0.6 * own[c] + 0.8 * shared[c] + (labels[i] == c ? gap : 0)));
    }
    LinearModel model{classes, {}, Link::softmax};
    for (int c = 0; c < classes; ++c) model.parts.push_back({c, 0, {}});
    if (classes == 2) {
      std::ranges::transform(margins[1], margins[0], margins[0].begin(), std::minus());
      model = {2, {{1, 0, {}}}};
    }
    return classification_scores(predictions_from(model, margins), labels, 1);
  }
};

struct Record {
  double covered = 0;
  double width = 0;
  std::vector<double> estimates = {};

  // Over the range that holds 95% of the estimates.
  double relative_width() const {
    const std::vector<double> rising = sorted(estimates);
    return width / (rising[rising.size() * 39 / 40] - rising[rising.size() / 40]);
  }
};

std::map<std::string, Record> simulate(const Population& population) {
  constexpr int runs = 600;
  std::vector<int> groups;
  const Metrics truth = population.draw(runs, 1000, groups).metrics;
  std::map<std::string, Record> records;
  for (int seed = 0; seed < runs; ++seed) {
    groups.clear();
    const Scores scores = population.draw(seed, 1, groups);
    for (const auto& [name, interval] : intervals_of(scores, groups)) {
      Record& record = records[name];
      const bool holds = interval.low <= truth.at(name) && truth.at(name) <= interval.high;
      record.covered += (holds ? 1.0 : 0.0) / runs;
      record.width += (interval.high - interval.low) / runs;
      record.estimates.push_back(interval.estimate);
    }
  }
  return records;
}

TEST(Intervals, CoverTheTruthAndAreNoWiderThanTheEstimatesSpread) {
  if (Communicator::world().size() > 1) GTEST_SKIP() << "It does not communicate.";
  for (const Population& population :
       {Population{{50, 50}, 0.7}, Population{{100, 15}, 1}, Population{{20, 20}, 1},
        Population{{60, 30, 10, 8}, 1.5}, Population{{120, 80}, 1, 4}}) {
    for (const auto& [name, record] : simulate(population)) {
      SCOPED_TRACE(fmt::format("{} of {} samples", name, population.sizes[0]));
      EXPECT_GT(record.covered, 0.9);
      EXPECT_LT(record.relative_width(), 1.5);
    }
  }
}

TEST(Intervals, OfANearlyPerfectAreaCoverItAndStayNearOne) {
  if (Communicator::world().size() > 1) GTEST_SKIP() << "It does not communicate.";
  for (const Population& population :
       {Population{{50, 25}, 3.5}, Population{{60, 40, 30, 20, 20, 10, 8}, 4}}) {
    const Record area = simulate(population).at("auc");
    EXPECT_GT(area.covered, 0.93);
    EXPECT_LT(area.width, 0.07);
  }
}

}  // namespace
}  // namespace cosift::test
