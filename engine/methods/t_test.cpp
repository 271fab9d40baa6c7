#include <cmath>
#include <vector>

#include "engine/models/gene_tests/class_differences.h"
#include "engine/models/method.h"

namespace cosift {

namespace {

Ranking by_single_tests(const TrainingSet& training) {
  const ClassDifferences differences = class_differences(training);
  std::vector<double> scores;
  for (const Index j : differences.varying)
    scores.push_back(std::abs(differences.tests[j].statistic));
  return Ranking::of(training.samples, differences.varying, scores);
}

}  // namespace

Method t_test_method() {
  return {"t-test",
          "Ranks genes one at a time by Welch's t, F, Cox's score test or their correlation",
          "a test of each gene alone",
          {},
          by_single_tests};
}

}  // namespace cosift
