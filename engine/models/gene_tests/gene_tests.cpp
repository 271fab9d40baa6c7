#include "engine/models/gene_tests/gene_tests.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/ranking.h"
#include "engine/base/significance.h"
#include "engine/models/adjusted_features.h"
#include "engine/models/gene_tests/gene_tails.h"
#include "engine/models/gene_tests/paired_tests.h"
#include "engine/models/null_model.h"
#include "engine/models/parts.h"
#include "engine/models/sample_groups.h"

namespace cosift {
namespace {

using TestList = std::vector<ClassDifference>;

constexpr double significant_p = 0.05;

// The textbook tail allows for unequal variances, and the saddlepoint's for the gene's shape. A
// significant result must pass both.
void confirm(TestList& tests, const Vector& deviates) {
  for (Index j = 0; j < deviates.size(); ++j) {
    double& p = tests[j].p;
    if (p < significant_p) p = std::max(p, t_tails(deviates[j], INFINITY));
  }
}

// Collective.
Vector class_shares(const TrainingSet& set) {
  Vector counts = Vector::Zero(set.outcome.class_count());
  for (const int label : set.outcome.labels) ++counts[label];
  set.samples.comm.sum(entries(counts));
  return counts / counts.sum();
}

// Of each column of the input with the indicator of a class.
Array class_correlations(const std::vector<double>& against_rest, double share,
                         const Vector& deviations) {
  return (deviations.array() > 0)
      .select(std::sqrt(share * (1 - share)) * to_vector(against_rest).array() / deviations.array(),
              0);
}

// Collective.
void confirm_classes(const TrainingSet& set, ClassDifferences& found) {
  const Communicator& comm = set.samples.comm;
  const ColumnMoments moments = column_moments(set.samples);
  const Vector shares = class_shares(set);
  const Array labels = to_vector(converted<double>(set.outcome.labels));
  const double freedom = real(comm.sum(labels.size()) - 1);
  Matrix z(moments.mean.size(), part_count(set));
  std::vector<ScoreDistribution> distributions;
  for (Index c = 0; c < z.cols(); ++c) {
    z.col(c) = std::sqrt(freedom) *
               class_correlations(found.against_rest[c], shares[c], moments.deviation);
    distributions.emplace_back(comm, (labels == real(c)).cast<double>() - shares[c]);
  }
  z = saddlepoint_deviates(comm, z, distributions, [&](GeneHistograms& histograms) {
    histograms.add(set.samples, moments.mean, moments.deviation);
  });
  if (z.cols() == 1) {
    confirm(found.tests, z);
    return;
  }
  for (Index c = 0; c < z.cols(); ++c) confirm(found.by_class[c], z.col(c));
  // Before the correction, this is the sum of squares between the classes over the gene's variance.
  const Vector between = z.cwiseAbs2() * (1 - shares.array()).matrix();
  const double classes = real((shares.array() > 0).count());
  for (const Index j : found.varying) {
    double& p = found.tests[j].p;
    if (p < significant_p) p = std::max(p, chi_square_tail(between[j], classes - 1));
  }
}

// Collective. For each column of the input and part of a model, beside any covariates.
Matrix score_deviates(const TrainingSet& set) {
  // A gene that the covariates hardly explain is taken as it is, so that it stays sparse.
  constexpr double hardly_explained = 0.95;
  const Communicator& comm = set.samples.comm;
  const Standardisation units = Standardisation::of(set);
  const Design design = units.design(set);
  const AdjustedFeatures features(design, Vector::Ones(design.local_samples()));
  const Indices columns = pick(design.feature_ids(), features.positions());
  const Array left = features.unexplained();
  const Indices explained =
      comm.from_root(where(left.size(), [&](Index k) { return left[k] < hardly_explained; }));
  Array factors = left.sqrt();
  factors(explained) = 1;
  factors *= std::sqrt(real(design.samples() - features.rank()));

  Matrix z = Matrix::Zero(set.samples.matrix.columns(), part_count(set));
  std::vector<ScoreDistribution> distributions;
  for (int part = 0; part < z.cols(); ++part) {
    const Vector residuals =
        -NullModel::of(design, part_family(set, part, units.response)).loss.residuals;
    z(columns, part) = factors * features.against(residuals).correlations.array();
    distributions.emplace_back(comm, residuals);
  }
  return saddlepoint_deviates(comm, z, distributions, [&](GeneHistograms& histograms) {
    Indices plain;
    Indices adjusted;
    for (const Index k : positions_in(columns, histograms.genes()))
      (std::ranges::binary_search(explained, k) ? adjusted : plain).push_back(k);
    histograms.add(set.samples.with_features(pick(columns, plain)), units.features.mean,
                   units.features.deviation);
    if (adjusted.empty()) return;
    const Indices places = positions_in(histograms.genes(), pick(columns, adjusted));
    features.for_each_block(adjusted, [&](const RowMajorMatrix& block) {
      for (Index k = 0; k < block.cols(); ++k) {
        for (const double value : block.col(k)) add_to_histogram(histograms.of(places[k]), value);
      }
    });
  });
}

TrainingSet without_covariates(TrainingSet set) {
  set.covariates.clear();
  return set;
}

// Collective.
ClassDifferences independent_tests(const TrainingSet& set) {
  ClassDifferences found = class_differences(set);
  if (set.outcome.kind == OutcomeKind::classes) {
    confirm_classes(set, found);
  } else {
    confirm(found.tests, score_deviates(without_covariates(set)));
  }
  if (found.adjusted.empty()) return found;
  const Matrix deviates = score_deviates(set);
  for (Index part = 0; part < deviates.cols(); ++part)
    confirm(found.adjusted[part], deviates.col(part));
  return found;
}

TestList confirmed(PairedTests paired) {
  confirm(paired.tests, paired.deviates);
  return std::move(paired.tests);
}

// The clearest class's t², with Bonferroni's correction.
TestList clearest_class(const std::vector<TestList>& by_class) {
  TestList tests(by_class[0].size());
  for (const TestList& of_class : by_class) {
    for (std::size_t j = 0; j < tests.size(); ++j) {
      tests[j] = {std::max(tests[j].statistic, std::pow(of_class[j].statistic, 2)),
                  std::min(tests[j].p, real(by_class.size()) * of_class[j].p)};
    }
  }
  return tests;
}

// Collective. Replaces the tests by those of the groups, and returns the parts' paired ones. A part
// that is compared between the groups has none.
std::vector<PairedTests> test_groups(const TrainingSet& set, const SampleGroups& groups,
                                     ClassDifferences& found) {
  const std::vector<bool> is_within = varies_within(set, groups);
  const Indices within = where(part_count(set), [&](Index part) { return is_within[part]; });
  if (std::ssize(within) < part_count(set)) {
    ClassDifferences between = independent_tests(one_sample_a_group(set, groups));
    found.tests = std::move(between.tests);
    found.by_class = std::move(between.by_class);
    found.adjusted = std::move(between.adjusted);
  }
  std::vector<PairedTests> paired(part_count(set));
  if (within.empty()) return paired;
  std::vector<PairedTests> all = paired_tests(without_covariates(set), groups);
  for (const Index part : within) {
    paired[part] = std::move(all[part]);
    (found.by_class.empty() ? found.tests : found.by_class[part]) = confirmed(paired[part]);
  }
  if (!found.by_class.empty()) found.tests = clearest_class(found.by_class);
  if (set.covariates.empty()) return paired;
  all = paired_tests(set, groups);
  found.adjusted.resize(all.size());
  for (const Index part : within) found.adjusted[part] = confirmed(std::move(all[part]));
  return paired;
}

// Each list alone would give one false discovery in 20 runs, and all together would let a class
// without signal ride on the others'. So q is the larger of the two.
void add_q_by_part(std::vector<TestList>& by_part, const Indices& varying) {
  std::vector<double> p;
  for (TestList& tests : by_part) {
    add_q(tests, varying);
    for (const Index j : varying) p.push_back(tests[j].p);
  }
  if (by_part.size() < 2) return;
  const std::vector<double> q = benjamini_hochberg(p);
  auto next = q.begin();
  for (TestList& tests : by_part) {
    for (const Index j : varying) tests[j].q = std::max(tests[j].q, *next++);
  }
}

// For want of a test: the genes that are raised in each of the groups, and beyond chance in those.
Indices raised_in_each(const PairedTests& paired, const Indices& varying) {
  TestList within(paired.tests.size());
  for (const Index j : varying) within[j].p = t_tails(paired.deviates[j], INFINITY);
  add_q(within, varying);
  return where(std::ssize(within),
               [&](Index j) { return paired.is_raised[j] && within[j].q <= significant_p; });
}

// Collective. `of_samples` has Welch's t by class, whatever the groups. It is fooled by a small
// class whose few values happen to be alike, and Student's by one outlier, so the weaker one ranks.
void add_markers(GeneTests& found, const TrainingSet& set, const std::vector<TestList>& of_samples,
                 const std::vector<PairedTests>& paired) {
  constexpr Index most = 50;
  const Vector deviations = column_moments(set.samples).deviation;
  const Vector shares = class_shares(set);
  const double freedom = real(set.samples.comm.sum(set.samples.local_count()) - 2);
  for (Index c = 0; c < shares.size(); ++c) {
    const TestList& tests = found.by_class[c];
    const bool is_untested = paired[c].groups > 0 && paired[c].groups < least_groups;
    if (is_untested) found.untested.push_back(c);
    const Indices raised = is_untested
                               ? raised_in_each(paired[c], found.varying)
                               : where(std::ssize(tests), [&](Index j) {
                                   return tests[j].statistic > 0 && tests[j].q <= significant_p;
                                 });
    const Array r = class_correlations(found.against_rest[c], shares[c], deviations);
    std::vector<double> statistics;
    for (const Index j : raised) {
      const double student = r[j] * std::sqrt(freedom / std::max(1 - r[j] * r[j], 1e-12));
      statistics.push_back(std::min(of_samples[c][j].statistic, student));
    }
    std::vector<Marker>& markers = found.markers.emplace_back();
    for (const Index k : first_of(best_first(statistics), most))
      markers.push_back({raised[k], {statistics[k], tests[raised[k]].p, tests[raised[k]].q}});
  }
}

}  // namespace

GeneTests gene_tests(const TrainingSet& training) {
  TrainingSet set = training.is_described ? training : without_covariates(training);
  set.is_described = true;
  set.outcome.weights.clear();
  const SampleGroups groups(set);
  GeneTests found{groups.repeat() ? class_differences(without_covariates(set))
                                  : independent_tests(set)};
  const std::vector<TestList> of_samples = found.by_class;
  const std::vector<PairedTests> paired =
      groups.repeat() ? test_groups(set, groups, found) : std::vector<PairedTests>(part_count(set));
  add_q(found.tests, found.varying);
  add_q_by_part(found.by_class, found.varying);
  add_q_by_part(found.adjusted, found.varying);
  if (!found.by_class.empty()) add_markers(found, set, of_samples, paired);
  return found;
}

}  // namespace cosift
