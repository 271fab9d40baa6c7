#include "engine/models/parts.h"

#include "engine/base/ranking.h"

namespace cosift {

namespace {

// The covariates as a matrix of their own, so that they are standardised as the features are.
Samples covariate_samples(const TrainingSet& training) {
  const Index width = std::ssize(training.covariates);
  const RowMatrix matrix = RowMatrix::allocate<double>(training.samples.local_count(), width);
  for (Index c = 0; c < width; ++c) {
    for (Index i = 0; i < matrix.rows(); ++i)
      matrix.values<double>()[i * width + c] = training.covariates[c][i];
  }
  return Samples::all_of(training.samples.comm, matrix);
}

Design covariate_design(const TrainingSet& training) {
  return Design::standardised_with_intercept(covariate_samples(training));
}

LogOdds on_input_scale(const PartFit& fit, int target) {
  const Design& design = fit.design;
  const Vector sizes = fit.coefficients.head(design.features()).cwiseAbs();
  LogOdds odds{target, fit.coefficients[design.features()], {}};
  for (const Index j : best_first(entries(sizes))) {
    const double weight = fit.coefficients[j] / design.scales()[j];
    odds.terms.push_back({design.feature_ids()[j], weight, fit.coefficients[j], fit.std_errors[j],
                          design.centres()[j]});
    odds.intercept -= weight * design.centres()[j];
  }
  return odds;
}

void add_covariate_weights(LogOdds& odds, const PartFit& fit, const TrainingSet& training) {
  if (training.covariates.empty()) return;
  const Design covariates = covariate_design(training);
  const Vector weights =
      fit.coefficients.tail(covariates.features()).cwiseQuotient(covariates.scales());
  odds.intercept -= weights.dot(covariates.centres());
  odds.covariate_weights.resize(training.covariates.size());
  for (Index c = 0; c < weights.size(); ++c)
    odds.covariate_weights[covariates.feature_ids()[c]] = weights[c];
}

// Collective. At mean 1; empty if there are none.
Vector sample_weights(const TrainingSet& training) {
  if (!training.weights) return {};
  const Communicator& comm = training.samples.comm;
  const Vector weights = to_vector(*training.weights);
  const Index samples = comm.sum(weights.size());
  return weights * (real(samples) / comm.sum(weights.sum()));
}

}  // namespace

PartFit PartFit::of(const RidgeProblem& problem, const WarmStart& start, Route route,
                    const Control& control) {
  const Posterior last = laplace(problem, start, route, Purpose::result, control);
  return {problem.design, last.mode.coefficients,
          (problem.variances.array() * (1 - last.determined_shares.array())).sqrt(),
          last.converged};
}

Design training_design(const TrainingSet& training) {
  Design design = Design::standardised_with_intercept(training.samples);
  if (!training.covariates.empty()) {
    const Design covariates = covariate_design(training);
    RowMajorMatrix columns(design.local_samples(), covariates.features());
    covariates.copy_block({0, columns.rows()}, {0, columns.cols()}, columns.data());
    design.add_fixed_terms(columns);
  }
  return design;
}

Fit fit_by_parts(const TrainingSet& training, const Control& control, const PartFitter& fit_part) {
  const Design design = training_design(training);
  const Vector weights = sample_weights(training);
  const int parts = training.classes == 2 ? 1 : training.classes;
  Fit fit{{training.classes, {}}};
  for (int part = 0; part < parts; ++part) {
    const int target = parts == 1 ? training.positive : part;
    Vector labels(design.local_samples());
    for (Index i = 0; i < labels.size(); ++i) labels[i] = training.labels[i] == target ? 1 : 0;
    const PartFit fitted =
        fit_part(design, {design.comm(), Logistic{labels, weights}}, control.step(part, parts));
    add_covariate_weights(fit.model.parts.emplace_back(on_input_scale(fitted, target)), fitted,
                          training);
    fit.converged = fit.converged && fitted.converged;
  }
  return fit;
}

Vector prior_variances(const Design& design, double feature_variance) {
  Vector variances = Vector::Constant(design.columns(), fixed_term_variance);
  variances.head(design.features()).setConstant(feature_variance);
  return variances;
}

}  // namespace cosift
