#include "engine/models/class_differences.h"

#include <algorithm>
#include <cmath>

#include "engine/base/significance.h"
#include "engine/matrix/moments.h"
#include "engine/models/score_tests.h"

namespace cosift {

namespace {

struct ClassMoments {
  double count;
  Array mean;     // About the overall mean.
  Array squares;  // About the class's mean.
};

// Keeps a statistic finite where the classes do not vary within.
constexpr double least_variance_share = 1e-24;

ClassDifference welch(const ClassMoments& a, const ClassMoments& b, Index j) {
  const double difference = a.mean[j] - b.mean[j];
  const double of_a = a.squares[j] / std::max(a.count - 1, 1.0) / a.count;
  const double of_b = b.squares[j] / std::max(b.count - 1, 1.0) / b.count;
  if (difference == 0) return {};
  const double variance = std::max(of_a + of_b, least_variance_share * difference * difference);
  const double share = of_a + of_b > 0 ? of_a / (of_a + of_b) : 0.5;
  const double freedom = 1 / (share * share / std::max(a.count - 1, 1.0) +
                              (1 - share) * (1 - share) / std::max(b.count - 1, 1.0));
  const double t = difference / std::sqrt(variance);
  return {t, f_tail(t * t, 1, freedom)};
}

ClassDifference one_way(const std::vector<ClassMoments>& classes, double samples, Index j) {
  double between = 0;
  double within = 0;
  for (const ClassMoments& c : classes) {
    between += c.count * c.mean[j] * c.mean[j];
    within += c.squares[j];
  }
  const double k = real(classes.size());
  if (between == 0 || samples <= k) return {};
  const double f =
      between / (k - 1) / (std::max(within, least_variance_share * between) / (samples - k));
  return {f, f_tail(f, k - 1, samples - k)};
}

// Collective.
ClassDifferences between_classes(const TrainingSet& training) {
  const Samples& samples = training.samples;
  const Index columns = samples.matrix.columns();
  const double total = real(samples.comm.sum(samples.local_count()));
  std::vector<ClassMoments> classes;
  Indices present;
  for (int c = 0; c < training.classes; ++c) {
    const Samples members = samples.subset(
        where(samples.local_count(), [&](Index i) { return training.labels[i] == c; }));
    const double count = real(samples.comm.sum(members.local_count()));
    if (count == 0) continue;
    const ColumnMoments moments = column_moments(members);
    classes.push_back({count, moments.mean, count * moments.deviation.array().square()});
    present.push_back(c);
  }
  const Array origin = classes.front().mean;
  Array centre = Array::Zero(columns);
  for (const ClassMoments& c : classes) centre += c.count / total * (c.mean - origin);
  Array spread = Array::Zero(columns);
  ClassDifferences found{{},
                         std::vector<ClassDifference>(columns),
                         {std::size_t(training.classes), std::vector<double>(columns)}};
  for (std::size_t k = 0; k < classes.size(); ++k) {
    ClassMoments& c = classes[k];
    c.mean = c.mean - origin - centre;
    spread += c.squares + c.mean.square();
    found.against_rest[present[k]] =
        to_list(Array(c.mean * total / std::max(total - c.count, 1.0)));
  }
  for (const Index j : samples.features) {
    if (spread[j] == 0) continue;
    found.varying.push_back(j);
    if (classes.size() > 1) {
      found.tests[j] = training.classes == 2
                           ? welch(classes[training.positive], classes[1 - training.positive], j)
                           : one_way(classes, total, j);
    }
  }
  return found;
}

// Collective.
ClassDifferences by_score_tests(const TrainingSet& training) {
  const ColumnMoments moments = column_moments(training.samples);
  ClassDifferences found{moments.varying(), std::vector<ClassDifference>(moments.mean.size()), {}};
  const std::vector<ClassDifference> tests =
      score_tests({training.samples, found.varying, moments.mean, moments.deviation}, training);
  for (std::size_t k = 0; k < tests.size(); ++k) found.tests[found.varying[k]] = tests[k];
  return found;
}

}  // namespace

ClassDifferences class_differences(const TrainingSet& training) {
  ClassDifferences found =
      training.outcome == Outcome::classes ? between_classes(training) : by_score_tests(training);
  const std::vector<double> q =
      benjamini_hochberg(each(pick(found.tests, found.varying), &ClassDifference::p));
  for (std::size_t k = 0; k < q.size(); ++k) found.tests[found.varying[k]].q = q[k];
  return found;
}

double ClassDifferences::difference(Index feature, int positive) const {
  if (against_rest.empty()) return NAN;
  if (against_rest.size() == 2) return against_rest[positive][feature];
  return (*std::ranges::max_element(against_rest, {}, [&](const auto& of_class) {
    return std::abs(of_class[feature]);
  }))[feature];
}

}  // namespace cosift
