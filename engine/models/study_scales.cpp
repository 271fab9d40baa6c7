#include "engine/models/study_scales.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/models/rescaling.h"

namespace cosift {
namespace {

// So much of the study's median variance is added to each gene's, which keeps a gene that barely
// varies from being blown up.
constexpr double added_variance = 0.1;

double added_to(const ObservedMoments& moments, const Indices& features) {
  std::vector<double> sizes = sorted(pick(moments.deviation, features));
  if (!sizes.empty() && sizes[(sizes.size() - 1) / 2] == 0) std::erase(sizes, 0.0);
  if (sizes.empty()) return 0;
  return added_variance *
         (std::pow(sizes[(sizes.size() - 1) / 2], 2) + std::pow(sizes[sizes.size() / 2], 2)) / 2;
}

// The mean variance of a gene's standardised values. A new study's file may hold only a model's
// genes, and so cannot show its own median variance.
double standardised_variance(const StudyScales& known, std::size_t gene) {
  double total = 0;
  for (const auto& [study, own] : known) {
    if (own.scale[gene] > 0) total += 1 - own.added / std::pow(own.scale[gene], 2);
  }
  return total / real(known.size());
}

// Collective.
StudyScale scale_of(const Samples& members, const StudyScales& known) {
  const ObservedMoments moments = ObservedMoments::of(members);
  StudyScale own{{}, {}, known.empty() ? added_to(moments, members.features) : 0};
  for (std::size_t j = 0; j < moments.mean.size(); ++j) {
    const double variance = std::pow(moments.deviation[j], 2);
    const double spread = known.empty() ? 1 : standardised_variance(known, j);
    own.mean.push_back(std::isnan(moments.mean[j]) ? 0 : moments.mean[j]);
    own.scale.push_back(variance > 0 && spread > 0 ? std::sqrt((variance + own.added) / spread)
                                                   : 0);
  }
  return own;
}

template <class T>
RowMatrix standardised_rows(const Samples& samples, Range positions,
                            const std::vector<int>& studies, const StudyScales& scales) {
  const Indices columns = sequence(samples.matrix.columns());
  const RowMatrix copy = RowMatrix::allocate<T>(positions.size(), std::ssize(columns));
  T* out = copy.values<T>().data();
  std::vector<double> values(columns.size());
  for (Index i = positions.begin; i < positions.end; ++i) {
    const auto& [mean, scale, added] = scales.at(studies[i]);
    samples.matrix.read(samples.rows[i], columns, values.data());
    for (const Index j : columns) {
      *out++ = scale[j] > 0 && !std::isnan(values[j])
                   ? static_cast<T>((values[j] - mean[j]) / scale[j])
                   : 0;
    }
  }
  return copy;
}

}  // namespace

Samples within_studies(const Samples& samples, const std::vector<int>& studies,
                       StudyScales& scales) {
  const Communicator& comm = samples.comm;
  const std::vector<int> mine = distinct(studies);
  const StudyScales known = scales;
  for (const int study : distinct(comm.all_gather(std::span(mine)))) {
    if (scales.contains(study)) continue;
    scales[study] = scale_of(
        samples.subset(where(samples.local_count(), [&](Index i) { return studies[i] == study; })),
        known);
  }
  const RowMatrix& given = samples.matrix;
  const auto block = [&](Range rows) {
    return given.is_double() ? standardised_rows<double>(samples, rows, studies, scales)
                             : standardised_rows<float>(samples, rows, studies, scales);
  };
  const Index count = samples.local_count();
  Samples standardised{comm, {}, sequence(count), samples.features};
  comm.agree([&] {
    standardised.matrix =
        given.scratch() ? RowMatrix::on_scratch(given.scratch(), count, 8 * given.columns(), block)
                        : block({0, count});
  });
  return standardised;
}

StandardisedStudies StandardisedStudies::of(TrainingSet raw, const Recipe& recipe) {
  StandardisedStudies done{std::move(raw), recipe};
  Samples& samples = done.training.samples;
  done.has_studies = samples.comm.sum(std::ssize(done.training.outcome.studies)) > 0;
  if (!done.has_studies) return done;
  // The genes that vary most are then those that do so within the studies.
  Preparation first = recipe.preparation;
  first.top_variance = 0;
  samples = within_studies(samples.with_features(prepared(samples, first).features),
                           done.training.outcome.studies, done.scales);
  done.recipe.preparation.least_samples = 0;
  done.recipe.preparation.impute = false;
  return done;
}

TrainingSet StandardisedStudies::applied_to(TrainingSet others) const {
  if (!has_studies) return others;
  StudyScales all = scales;
  others.samples = within_studies(others.samples.with_features(training.samples.features),
                                  others.outcome.studies, all);
  return others;
}

}  // namespace cosift
