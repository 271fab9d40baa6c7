#include "engine/models/gene_tests/paired_tests.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/significance.h"
#include "engine/matrix/partition.h"
#include "engine/models/gene_tests/gene_tails.h"
#include "engine/models/null_model.h"
#include "engine/models/parts.h"

namespace cosift {
namespace {

// A share of a sum, or of a sum of squares, that is below this is rounding.
constexpr double negligible_share = 1e-9;

// Collective. For each part, a class's indicator, a standardised response, or martingale residuals.
Matrix outcome_columns(const TrainingSet& training) {
  const Index samples = training.samples.local_count();
  const ResponseScale response = ResponseScale::of(training);
  Matrix columns(samples, part_count(training));
  for (int part = 0; part < columns.cols(); ++part)
    columns.col(part) =
        -part_family(training, part, response).at(Matrix::Zero(samples, 1)).residuals;
  return columns;
}

// What multiplies a gene's values. Each column sums to 0 in every group, and is free of covariates.
struct WithinContrasts {
  Matrix residuals;
  Matrix differences;  // These give the mean of a group's high outcomes less that of its low ones.

  // Collective.
  static WithinContrasts of(const TrainingSet& training, const SampleGroups& groups,
                            const Matrix& fixed_terms) {
    const Communicator& comm = training.samples.comm;
    const Matrix terms = groups.centred(fixed_terms);
    const Matrix root = inverse_root(comm, terms, terms);
    const auto adjusted = [&](const Matrix& values) -> Matrix {
      if (root.cols() == 0) return values;
      const Matrix basis = terms.lazyProduct(root);
      return values - basis.lazyProduct(summed_product(comm, basis, values));
    };
    const Matrix residuals = groups.centred(outcome_columns(training));
    const Eigen::ArrayXXd sizes = groups.totals(residuals.cwiseAbs());
    const Matrix factors = (sizes > negligible_share).select(2 / sizes, 0);
    return {adjusted(residuals),
            adjusted(residuals.cwiseProduct(factors(groups.of_samples(), Eigen::indexing::all)))};
  }
};

// The groups' differences in each gene, by Welford's updates.
struct RunningDifferences {
  Array mean;
  Array squares = mean;
  Array least = mean + INFINITY;
  Index count = 0;

  void add(const Array& differences) {
    const Array step = differences - mean;
    mean += step / real(++count);
    squares += step * (differences - mean);
    least = least.min(differences);
  }

  ClassDifference test(Index j, double deviation) const {
    if (count < 2 || std::abs(mean[j]) <= negligible_share * deviation) return {};
    const double error = std::sqrt(squares[j] / real(count * (count - 1)));
    const double t = mean[j] / std::max(error, negligible_share * deviation);
    return {t, t_tails(t, real(count - 1))};
  }
};

// How many samples are worth one, because those that share a group and an outcome are alike. It is
// the genes' mean ratio of the differences' variance to `expected` times their own.
double design_effect(const RunningDifferences& differences, const Vector& deviations,
                     double expected) {
  const auto varies = deviations.array() > 0;
  if (differences.count < 2 || !varies.any()) return 1;
  const double ratios = varies.select(differences.squares / deviations.array().square(), 0).sum();
  return std::max(ratios / real(varies.count() * (differences.count - 1)) / expected, 1.0);
}

// Collective. `deviations` are the genes' own within the groups, and zero for those left out.
Matrix within_deviates(const Samples& samples, const SampleGroups& groups, const Matrix& residuals,
                       const Vector& deviations) {
  const Communicator& comm = samples.comm;
  const double count = groups.sizes().sum();
  Matrix z = Matrix::Zero(deviations.size(), residuals.cols());
  kernels::add_transposed(samples.matrix.view(samples.rows), residuals.data(), z.cols(), z.data());
  comm.sum(entries(z));
  std::vector<ScoreDistribution> distributions;
  for (Index part = 0; part < z.cols(); ++part) {
    distributions.emplace_back(comm, residuals.col(part));
    const double squares = comm.sum(residuals.col(part).squaredNorm());
    const Array errors =
        deviations * (squares > negligible_share
                          ? std::sqrt(squares * count / (count - real(groups.count())))
                          : 0);
    z.col(part) = (errors > 0).select(z.col(part).array() / errors, 0);
  }
  return saddlepoint_deviates(comm, z, distributions, [&](GeneHistograms& histograms) {
    groups.for_each_product(Vector::Ones(samples.local_count()), [&](Index g, const Matrix& sums) {
      const Samples members = groups.members(g);
      if (!members.rows.empty()) histograms.add(members, sums / groups.sizes()[g], deviations);
    });
  });
}

}  // namespace

std::vector<bool> varies_within(const TrainingSet& training, const SampleGroups& groups) {
  const Matrix outcomes = outcome_columns(training);
  const Matrix means = groups.totals(outcomes).array().colwise() / groups.sizes();
  const Matrix variances =
      groups.totals(groups.centred(outcomes).cwiseAbs2()).array().colwise() / groups.sizes();
  const Array excess = (variances - (means.rowwise() - means.colwise().mean()).cwiseAbs2())
                           .colwise()
                           .sum()
                           .transpose();
  std::vector<bool> is_within;
  for (const double value : training.samples.comm.from_root(to_list(excess)))
    is_within.push_back(value > negligible_share);
  return is_within;
}

std::vector<PairedTests> paired_tests(const TrainingSet& training, const SampleGroups& groups) {
  const TrainingSet set = training.subset(where(training.samples.local_count(), [&](Index i) {
    return groups.sizes()[groups.of_samples()[i]] > 1;
  }));
  const SampleGroups pairs(set);
  const Standardisation units = Standardisation::of(set);
  const auto [residuals, differences] = WithinContrasts::of(set, pairs, units.fixed_terms(set));
  const Matrix lengths = pairs.totals(differences.cwiseAbs());
  const Index parts = residuals.cols();
  const Index columns = set.samples.matrix.columns();

  Matrix coefficients = Matrix::Ones(differences.rows(), parts + 1);
  coefficients.leftCols(parts) = differences;
  std::vector<RunningDifferences> running(parts, {Array::Zero(columns)});
  const Array variances = units.features.deviation.array().square();
  Array within = variances;
  pairs.for_each_product(coefficients, [&](Index group, const Matrix& products) {
    const double size = pairs.sizes()[group];
    within -= size / pairs.sizes().sum() *
              (products.col(parts) / size - units.features.mean).array().square();
    for (Index part = 0; part < parts; ++part) {
      if (lengths(group, part) > negligible_share) running[part].add(products.col(part));
    }
  });
  const Vector deviations = (within > negligible_share * variances).select(within.sqrt(), 0);
  const Matrix deviates = within_deviates(set.samples, pairs, residuals, deviations);

  std::vector<PairedTests> by_part;
  for (Index part = 0; part < parts; ++part) {
    const double samples = pairs.sizes().sum();
    const double expected = set.samples.comm.sum(differences.col(part).squaredNorm()) /
                            real(std::max<Index>(running[part].count, 1)) * samples /
                            (samples - real(pairs.count()));
    PairedTests found{
        std::vector<ClassDifference>(columns),
        deviates.col(part) / std::sqrt(design_effect(running[part], deviations, expected)),
        std::vector<bool>(columns), running[part].count};
    for (const Index j : where(columns, [&](Index k) { return deviations[k] > 0; })) {
      found.tests[j] = running[part].test(j, deviations[j]);
      found.is_raised[j] = running[part].least[j] > negligible_share * deviations[j];
    }
    by_part.push_back(std::move(found));
  }
  return by_part;
}

}  // namespace cosift
