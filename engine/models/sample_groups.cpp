#include "engine/models/sample_groups.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

#include "engine/matrix/partition.h"

namespace cosift {
namespace {

// For each group, the samples that stand for it. The outcome is that of all samples.
std::vector<Indices> representatives(const Outcome& all) {
  const std::vector<int> strata = all.sampling_strata();
  std::map<int, double> sizes;
  for (const int stratum : strata) ++sizes[stratum];
  std::vector<Indices> groups = members_of(all.groups);
  for (Indices& group : groups) {
    group =
        pick(group, std::ranges::max(members_of(pick(strata, group)), {}, [&](const auto& alike) {
               return real(alike.size()) / sizes[strata[group[alike[0]]]];
             }));
  }
  return groups;
}

// Collective. This rank's share of the groups' means, stored as the input is.
template <class T>
RowMatrix mean_rows(const Samples& samples, const SampleGroups& groups, const Vector& counted,
                    const Array& counts) {
  const Index columns = samples.matrix.columns();
  const bool is_sparse = samples.matrix.is_sparse();
  const Range mine = samples.comm.share_of(groups.count());
  const RowMatrix dense = RowMatrix::allocate<T>(is_sparse ? 0 : mine.size(), columns);
  SparsePattern pattern(columns);
  std::vector<T> values;
  groups.for_each_product(counted, [&](Index group, const Matrix& sums) {
    if (group < mine.begin || group >= mine.end) return;
    for (Index j = 0; j < columns; ++j) {
      const auto mean = static_cast<T>(sums(j, 0) / counts[group]);
      if (!is_sparse) {
        dense.values<T>()[(group - mine.begin) * columns + j] = mean;
      } else if (mean != 0) {
        pattern.add(j);
        values.push_back(mean);
      }
    }
    pattern.end_row();
  });
  return is_sparse ? RowMatrix::sparse(std::move(pattern), std::move(values)) : dense;
}

}  // namespace

SampleGroups::SampleGroups(const TrainingSet& training) : samples_(training.samples) {
  const std::vector<Indices> all =
      members_of(samples_.comm.all_gather(std::span(training.outcome.groups)));
  const Range mine = local_range(samples_.comm, samples_.local_count());
  sizes_.resize(std::ssize(all));
  of_samples_.resize(training.outcome.groups.size());
  members_.resize(all.size());
  for (Index group = 0; group < count(); ++group) {
    sizes_[group] = real(all[group].size());
    for (const Index i : all[group]) {
      if (i < mine.begin || i >= mine.end) continue;
      of_samples_[i - mine.begin] = group;
      members_[group].push_back(i - mine.begin);
    }
  }
}

Matrix SampleGroups::totals(const Matrix& values) const {
  Matrix sums = Matrix::Zero(count(), values.cols());
  for (Index i = 0; i < values.rows(); ++i) sums.row(of_samples_[i]) += values.row(i);
  samples_.comm.sum(entries(sums));
  return sums;
}

Matrix SampleGroups::centred(const Matrix& values) const {
  const Matrix means = totals(values).array().colwise() / sizes_;
  return values - means(of_samples_, Eigen::indexing::all);
}

void SampleGroups::for_each_product(const Matrix& coefficients,
                                    const std::function<void(Index, const Matrix&)>& visit) const {
  constexpr Index values_a_reduction = Index{1} << 20;
  const Index columns = samples_.matrix.columns();
  const Index width = coefficients.cols();
  const Index batch = std::max<Index>(values_a_reduction / (columns * width), 1);
  for (Index first = 0; first < count(); first += batch) {
    const Index size = std::min(batch, count() - first);
    Matrix products = Matrix::Zero(columns, size * width);
    for (Index k = 0; k < size; ++k) {
      const Indices& own = members_[first + k];
      if (own.empty()) continue;
      const Matrix factors = coefficients(own, Eigen::indexing::all);
      kernels::add_transposed(samples_.matrix.view(pick(samples_.rows, own)), factors.data(), width,
                              products.col(k * width).data());
    }
    samples_.comm.sum(entries(products));
    for (Index k = 0; k < size; ++k) visit(first + k, products.middleCols(k * width, width));
  }
}

TrainingSet one_sample_a_group(const TrainingSet& training, const SampleGroups& groups) {
  const Samples& samples = training.samples;
  const Communicator& comm = samples.comm;
  const Outcome all = training.outcome.gathered(comm);
  const bool takes_means = 2 * (groups.sizes() > 1).count() >= groups.count();
  std::vector<double> marks(all.size());
  Indices firsts;
  for (const Indices& group : representatives(all)) {
    firsts.push_back(group[0]);
    for (const Index i : takes_means ? group : first_of(group, 1)) marks[i] = 1;
  }
  const Vector counted = to_vector(comm.scatter(marks, samples.local_count()));
  TrainingSet set = training.subset(where(counted.size(), [&](Index i) { return counted[i] > 0; }));
  if (takes_means) {
    const Array counts = groups.totals(counted);
    const Range mine = comm.share_of(groups.count());
    const auto means_of = [&](const std::vector<double>& values) {
      const Array means = groups.totals(to_vector(values).cwiseProduct(counted)).array() / counts;
      return to_list(means.segment(mine.begin, mine.size()));
    };
    set.samples = {comm,
                   samples.matrix.is_double() ? mean_rows<double>(samples, groups, counted, counts)
                                              : mean_rows<float>(samples, groups, counted, counts),
                   sequence(mine.size()), samples.features};
    set.outcome = all.subset(firsts).scattered(comm, mine.size());
    if (all.kind != OutcomeKind::classes) {
      (all.kind == OutcomeKind::survival ? set.outcome.times : set.outcome.responses) =
          means_of(training.outcome.measurements());
    }
    std::ranges::transform(training.covariates, set.covariates.begin(), means_of);
  }
  set.outcome.groups.clear();
  set.is_described = training.is_described;
  return set;
}

}  // namespace cosift
