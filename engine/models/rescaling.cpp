#include "engine/models/rescaling.h"

#include <algorithm>
#include <cmath>

namespace cosift {
namespace {

template <class Visit>
void for_each_value(const Samples& samples, Visit visit) {
  for (const Index row : samples.rows) samples.matrix.for_each_stored(row, visit);
}

}  // namespace

std::vector<TrainedGene> trained_genes(const LinearModel& model) {
  const Indices used = model.features();
  std::vector<TrainedGene> genes(used.size());
  for (const LinearPredictor& part : model.parts) {
    for (const Term& term : part.terms) {
      TrainedGene& gene = genes[std::ranges::lower_bound(used, term.feature) - used.begin()];
      gene.feature = term.feature;
      gene.mean = term.mean;
      gene.influence += std::abs(term.std_weight);
      if (term.weight != 0) gene.deviation = term.std_weight / term.weight;
    }
  }
  return genes;
}

ObservedMoments ObservedMoments::of(const Samples& samples) {
  const Communicator& comm = samples.comm;
  const Index columns = samples.matrix.columns();
  // A sparse matrix leaves zeros out, so each column starts as all zeros.
  std::vector<double> zeros(columns, real(samples.local_count()));
  std::vector<double> gaps(columns);
  std::vector<double> sums(columns);
  std::vector<double> least(columns, INFINITY);
  std::vector<double> negated_most(columns, INFINITY);
  const auto see = [&](Index j, double value) {
    sums[j] += value;
    least[j] = std::min(least[j], value);
    negated_most[j] = std::min(negated_most[j], -value);
  };
  for_each_value(samples, [&](Index j, double value) {
    --zeros[j];
    std::isnan(value) ? void(++gaps[j]) : see(j, value);
  });
  for (const Index j : where(columns, [&](Index k) { return zeros[k] > 0; })) see(j, 0);
  const double count = real(comm.sum(samples.local_count()));
  comm.sum(gaps);
  comm.sum(sums);
  comm.min(least);
  comm.min(negated_most);

  ObservedMoments moments;
  std::vector<double> squares;
  for (Index j = 0; j < columns; ++j) {
    const double mean = gaps[j] < count ? sums[j] / (count - gaps[j]) : NAN;
    moments.mean.push_back(mean);
    squares.push_back(zeros[j] * mean * mean);
  }
  moments.zeros = zeros;
  for_each_value(samples, [&](Index j, double value) {
    const double offset = value - moments.mean[j];
    moments.zeros[j] += value == 0 ? 1 : 0;
    if (!std::isnan(value)) squares[j] += offset * offset;
  });
  comm.sum(squares);
  comm.sum(moments.zeros);
  for (Index j = 0; j < columns; ++j)
    moments.deviation.push_back(least[j] < -negated_most[j] ? std::sqrt(squares[j] / count) : 0);
  return moments;
}

LinearModel held_at_means(LinearModel model, const Indices& features) {
  const auto is_held = [&](const auto& of_feature) {
    return std::ranges::binary_search(features, of_feature.feature);
  };
  std::erase_if(model.limits, is_held);
  std::erase_if(model.typicality.genes, is_held);
  for (LinearPredictor& part : model.parts) {
    for (const Term& term : part.terms) {
      if (is_held(term)) part.intercept += term.weight * term.mean;
    }
    std::erase_if(part.terms, is_held);
  }
  return model;
}

LinearModel rescaled(LinearModel model, const ObservedMoments& moments) {
  const std::vector<TrainedGene> genes = trained_genes(model);
  for (auto& [j, low, high] : model.limits) {
    const TrainedGene& gene = *std::ranges::lower_bound(genes, j, {}, &TrainedGene::feature);
    if (!(gene.deviation > 0)) continue;
    for (double* limit : {&low, &high})
      *limit = moments.mean[j] + (*limit - gene.mean) / gene.deviation * moments.deviation[j];
  }
  for (LinearPredictor& part : model.parts) {
    for (Term& term : part.terms) {
      part.intercept += term.weight * term.mean;
      term.weight = term.std_weight / moments.deviation[term.feature];
      term.mean = moments.mean[term.feature];
      part.intercept -= term.weight * term.mean;
    }
  }
  return model;
}

}  // namespace cosift
