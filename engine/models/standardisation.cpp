#include "engine/models/standardisation.h"

#include <array>
#include <cmath>

#include "engine/base/ranking.h"

namespace cosift {
namespace {

// The covariates as a matrix of their own, so that they are standardised as the features are.
Samples covariate_samples(const TrainingSet& set) {
  const Index width = std::ssize(set.covariates);
  const RowMatrix matrix = RowMatrix::allocate<double>(set.samples.local_count(), width);
  for (Index c = 0; c < width; ++c) {
    for (Index i = 0; i < matrix.rows(); ++i)
      matrix.values<double>()[i * width + c] = set.covariates[c][i];
  }
  return Samples::all_of(set.samples.comm, matrix);
}

Array responses_less_offsets(const TrainingSet& set) {
  const Vector offsets = to_vector(set.offsets());
  const Vector responses = to_vector(set.outcome.responses);
  return offsets.size() > 0 ? Vector(responses - offsets) : responses;
}

}  // namespace

Vector prior_variances(const Design& design, double feature_variance) {
  Vector variances = Vector::Constant(design.columns(), fixed_term_variance);
  variances.head(design.features()).setConstant(feature_variance);
  return variances;
}

Vector sample_weights(const TrainingSet& set) {
  const Communicator& comm = set.samples.comm;
  const Vector weights = to_vector(set.outcome.weights);
  const Index samples = comm.sum(weights.size());
  const double total = comm.sum(weights.sum());
  return weights * (total > 0 ? real(samples) / total : 0);
}

ResponseScale ResponseScale::of(const TrainingSet& training) {
  if (training.outcome.kind != OutcomeKind::continuous) return {};
  const Communicator& comm = training.samples.comm;
  Array y = responses_less_offsets(training);
  const Array weights = training.outcome.weights.empty()
                            ? Array::Ones(y.size())
                            : Array(to_vector(training.outcome.weights));
  const double total = comm.sum(weights.sum());
  if (!(total > 0)) return {};
  // About one of its own values, a constant response has a deviation of exactly zero.
  std::array<double, 1> least{INFINITY};
  for (Index i = 0; i < y.size(); ++i) {
    if (weights[i] > 0) least[0] = std::min(least[0], y[i]);
  }
  comm.min(least);
  y -= least[0];
  const double mean = comm.sum((weights * y).sum()) / total;
  const double deviation = std::sqrt(comm.sum((weights * (y - mean).square()).sum()) / total);
  return {least[0] + mean, deviation > 0 ? deviation : 1};
}

Family joint_family(const TrainingSet& set, ResponseScale response) {
  return joint_family(set, response, sample_weights(set));
}

Family joint_family(const TrainingSet& set, ResponseScale response, const Vector& weights) {
  const Communicator& comm = set.samples.comm;
  const Outcome& outcome = set.outcome;
  if (outcome.kind == OutcomeKind::survival)
    return {comm,
            Cox::of(comm, to_vector(outcome.times), to_vector(converted<double>(outcome.events)),
                    weights, outcome.strata, to_vector(set.offsets()))};
  if (outcome.kind == OutcomeKind::continuous)
    return {comm,
            Gaussian{(responses_less_offsets(set) - response.centre) / response.scale, weights}};
  if (outcome.class_count() > 2)
    return {comm, Softmax{outcome.labels, outcome.class_count(), weights}};
  const Array labels = to_vector(converted<double>(outcome.labels));
  return {comm,
          Logistic{(labels == outcome.positive).cast<double>(), weights, to_vector(set.offsets())}};
}

Standardisation Standardisation::of(const TrainingSet& training) {
  Standardisation units{
      column_moments(training.samples),
      training.covariates.empty() ? ColumnMoments() : column_moments(covariate_samples(training)),
      ResponseScale::of(training), training.outcome.kind != OutcomeKind::survival,
      training.has_offset && !training.covariates.empty()};
  if (units.has_offset) units.covariates.deviation.tail(1).setZero();
  return units;
}

Matrix Standardisation::fixed_terms(const TrainingSet& set) const {
  const Indices varying = covariates.varying();
  Matrix terms =
      Matrix::Ones(set.samples.local_count(), (has_intercept ? 1 : 0) + std::ssize(varying));
  Index next = has_intercept ? 1 : 0;
  for (const Index c : varying) {
    terms.col(next++) =
        (to_vector(set.covariates[c]).array() - covariates.mean[c]) / covariates.deviation[c];
  }
  return terms;
}

Design Standardisation::design(const TrainingSet& set) const {
  Design whole(set.samples, features.varying(), features.mean, features.deviation);
  whole.add_fixed_terms(fixed_terms(set));
  return whole;
}

LinearPredictor Standardisation::on_input_scale(const Indices& feature_ids,
                                                const Vector& coefficients,
                                                const Vector& std_errors, int target) const {
  const Index count = std::ssize(feature_ids);
  const Vector b = response.scale * coefficients;
  const Vector sizes = b.head(count).cwiseAbs();
  LinearPredictor part{target, has_intercept ? response.centre + b[count] : 0, {}};
  for (const Index j : best_first(entries(sizes))) {
    const Index id = feature_ids[j];
    const double weight = b[j] / features.deviation[id];
    part.terms.push_back({id, weight, b[j], response.scale * std_errors[j], features.mean[id]});
    part.intercept -= weight * features.mean[id];
  }
  part.covariate_weights.resize(covariates.mean.size());
  Index next = count + (has_intercept ? 1 : 0);
  for (const Index c : covariates.varying()) {
    part.covariate_weights[c] = b[next++] / covariates.deviation[c];
    part.intercept -= part.covariate_weights[c] * covariates.mean[c];
  }
  if (has_offset) part.covariate_weights.back() = 1;
  return part;
}

}  // namespace cosift
