#include "engine/models/gene_tests/class_differences.h"

#include <algorithm>
#include <cmath>

#include "engine/base/significance.h"
#include "engine/matrix/moments.h"
#include "engine/models/gene_tests/score_tests.h"
#include "engine/models/parts.h"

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

// `spread` is the sum of squares of all samples.
ClassMoments rest_of(const ClassMoments& own, double samples, const Array& spread) {
  constexpr double rounding = 1e-13;
  ClassMoments rest{samples - own.count, {}, {}};
  rest.mean = -own.count / rest.count * own.mean;
  rest.squares =
      spread - own.squares - own.count * own.mean.square() - rest.count * rest.mean.square();
  rest.squares = (rest.squares > rounding * spread).select(rest.squares, 0).eval();
  return rest;
}

// Collective.
ClassDifferences between_classes(const TrainingSet& training) {
  const Samples& samples = training.samples;
  const Index columns = samples.matrix.columns();
  const double total = real(samples.comm.sum(samples.local_count()));
  std::vector<ClassMoments> classes;
  Indices present;
  for (int c = 0; c < training.outcome.class_count(); ++c) {
    const Samples members = samples.subset(
        where(samples.local_count(), [&](Index i) { return training.outcome.labels[i] == c; }));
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
  ClassDifferences found{
      {},
      std::vector<ClassDifference>(columns),
      {std::size_t(training.outcome.class_count()), std::vector<double>(columns)}};
  for (std::size_t k = 0; k < classes.size(); ++k) {
    ClassMoments& c = classes[k];
    c.mean = c.mean - origin - centre;
    spread += c.squares + c.count * c.mean.square();
    found.against_rest[present[k]] =
        to_list(Array(c.mean * total / std::max(total - c.count, 1.0)));
  }
  for (const Index j : samples.features) {
    if (spread[j] == 0) continue;
    found.varying.push_back(j);
    if (classes.size() > 1) {
      found.tests[j] =
          training.outcome.class_count() == 2
              ? welch(classes[training.outcome.positive], classes[1 - training.outcome.positive], j)
              : one_way(classes, total, j);
    }
  }
  if (training.outcome.class_count() == 2 || !training.is_described) return found;
  found.by_class.assign(training.outcome.class_count(), std::vector<ClassDifference>(columns));
  for (std::size_t k = 0; k < classes.size() && classes.size() > 1; ++k) {
    const ClassMoments rest = rest_of(classes[k], total, spread);
    std::vector<ClassDifference>& tests = found.by_class[present[k]];
    for (const Index j : found.varying) tests[j] = welch(classes[k], rest, j);
  }
  return found;
}

// Collective. For each part of a model, a test for each column of the input.
std::vector<std::vector<ClassDifference>> by_score_tests(TrainingSet training, Indices& varying) {
  training.outcome.weights.clear();
  const Standardisation units = Standardisation::of(training);
  const Design design = units.design(training);
  varying = design.feature_ids();
  std::vector<std::vector<ClassDifference>> by_part;
  for (int part = 0; part < part_count(training); ++part) {
    const std::vector<ClassDifference> tests =
        score_tests(design, part_family(training, part, units.response));
    std::vector<ClassDifference>& by_column = by_part.emplace_back(units.features.mean.size());
    for (std::size_t k = 0; k < tests.size(); ++k) by_column[varying[k]] = tests[k];
  }
  return by_part;
}

}  // namespace

void add_q(std::vector<ClassDifference>& tests, const Indices& varying) {
  const std::vector<double> q = benjamini_hochberg(each(pick(tests, varying), &ClassDifference::p));
  for (std::size_t k = 0; k < q.size(); ++k) tests[varying[k]].q = q[k];
}

ClassDifferences class_differences(const TrainingSet& training) {
  ClassDifferences found;
  if (training.outcome.kind == OutcomeKind::classes) {
    found = between_classes(training);
  } else {
    TrainingSet plain = training;
    plain.covariates.clear();
    found.tests = by_score_tests(plain, found.varying)[0];
  }
  add_q(found.tests, found.varying);
  if (training.is_described && !training.covariates.empty())
    found.adjusted = by_score_tests(training, found.varying);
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
