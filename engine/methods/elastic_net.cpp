#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/models/parts.h"
#include "engine/solvers/common_factors.h"
#include "engine/solvers/elastic_net_path.h"

namespace cosift {

// The lasso and the elastic net, with glmnet's objective and path.

namespace {

constexpr double path_tolerance = 1e-2;
constexpr double result_tolerance = 1e-8;
// As good as unpenalised, yet finite in a fold that lacks a class.
constexpr double intercept_variance = 1e7;
// Where glmnet ends a path.
constexpr double saturated = 0.999;

ElasticNetPath path_of(const Design& design, const Family& family, const Matrix& loadings,
                       const Params& params, StopToken stop) {
  Vector variances = prior_variances(design, 1);
  if (!std::holds_alternative<Cox>(family.likelihood()))
    variances[design.features()] = intercept_variance;
  return {
      {design, family, variances, loadings}, params.has("alpha") ? params.real("alpha") : 1, stop};
}

// Collective. A fold's risk sets are too small to judge by alone, so for survival this is what its
// samples add to the loss of the others, as in cv.glmnet.
double held_out_loss(const Design& design, const Family& family, const Indices& held_out,
                     const ElasticNetPath& path) {
  if (std::holds_alternative<Cox>(family.likelihood()))
    return family.at(design.times(path.coefficients())).value - path.loss();
  return family.subset(held_out).at(design.subset(held_out), path.coefficients()).value;
}

// Collective. glmnet takes λ in a response's units, and solves for the standardised response.
double given_lambda(const TrainingSet& training, const Params& params) {
  constexpr double least = 1e-7;  // Below it, the solver's tolerance is lost in rounding.
  const double unit = ResponseScale::of(training).scale;
  if (params.real("lambda") >= least * unit) return params.real("lambda") / unit;
  throw input_error(
      "lambda={:g} is as good as no penalty for this outcome. Give {:.1g} or more, or use ⟦method⟧ "
      "ridge with a large variance.",
      params.real("lambda"), unit == 1 ? least : 2 * least * unit);
}

// Collective. The λ of least held-out loss. The folds move down the path together, and stop when
// that loss has been above its best for a fifth of the path.
double cross_validated_lambda(const TrainingSet& training, const Design& design,
                              const Family& family, const Matrix& loadings, double largest,
                              const Params& params, const Control& control) {
  const Index length = params.integer("path_length");
  const double ratio = !params.is_auto("path_ratio")          ? params.real("path_ratio")
                       : design.samples() < design.features() ? 1e-2
                                                              : 1e-4;
  const std::vector<Split> splits = inner_splits(training, params.integer("inner_folds"));
  std::vector<ElasticNetPath> paths;
  for (const Split& split : splits)
    paths.push_back(path_of(design.subset(split.training), family.subset(split.training), loadings,
                            params, control.stop));
  const auto lambda_at = [&](Index step) {
    return largest * std::pow(ratio, real(step) / real(length - 1));
  };
  Index best = 0;
  double least_loss = INFINITY;
  for (Index step = 0; step < length && step - best <= std::max<Index>(length / 5, 5); ++step) {
    double loss = 0;
    for (std::size_t fold = 0; fold < splits.size(); ++fold) {
      if (paths[fold].explained() < saturated) paths[fold].move_to(lambda_at(step), path_tolerance);
      loss += held_out_loss(design, family, splits[fold].held_out, paths[fold]);
    }
    if (loss + 1e-9 * std::abs(loss) < least_loss)
      std::tie(best, least_loss) = std::pair(step, loss);
    control.progress.report(step + 1, length);
  }
  return lambda_at(best);
}

PartFit fit_part(const TrainingSet& training, const Design& design, const Family& family,
                 const Params& params, const Control& control) {
  constexpr double approach = 0.7;  // Warm starts from this near keep the working sets small.
  constexpr double least_useful_lambda = 1e-9;
  const Matrix loadings = common_factors(design);
  ElasticNetPath path = path_of(design, family, loadings, params, control.stop);
  double lambda = path.largest_lambda();
  if (const SavedState* saved = control.checkpoint.saved()) {
    lambda = saved->at("lambda").at(0);
  } else if (!params.is_auto("lambda")) {
    lambda = given_lambda(training, params);
  } else if (lambda > least_useful_lambda) {
    lambda = cross_validated_lambda(training, design, family, loadings, lambda, params, control);
    control.checkpoint.save({{"lambda", {lambda}}});
  }
  for (int step = 1; path.largest_lambda() * std::pow(approach, step) > lambda; ++step) {
    path.move_to(path.largest_lambda() * std::pow(approach, step), 10 * path_tolerance);
  }
  const bool converged = path.move_to(lambda, result_tolerance);
  const Indices nonzero = where(design.columns(), [&](Index j) {
    return j >= design.features() || path.coefficients()[j] != 0;
  });
  return {design.keep(first_of(nonzero, std::ssize(nonzero) - design.fixed_terms())),
          path.coefficients()(nonzero), Vector::Constant(std::ssize(nonzero), NAN), converged};
}

Fit fit(const TrainingSet& training, const Params& params, const Control& control) {
  return fit_by_parts(training, control,
                      [&](const Design& design, const Family& family, const Control& part) {
                        return fit_part(training, design, family, params, part);
                      });
}

}  // namespace

Method lasso_method() {
  return {"lasso",
          "L1-penalised logistic, Cox or linear regression, as in glmnet",
          {{"lambda", "auto", RealRange{1e-100, 1e100, true},
            "The penalty, in the units of a response; auto chooses it by inner cross-validation"},
           {"inner_folds", "5", IntegerRange{2, 100}, "Folds of that cross-validation"},
           {"path_length", "100", IntegerRange{2, 1000}, "Penalties that it tries"},
           {"path_ratio", "auto", RealRange{1e-6, 0.99, true},
            "The smallest over the largest; auto is 0.01, or 1e-4 with more samples than genes"}},
          fit};
}

Method elastic_net_method() {
  std::vector<ParamSpec> params = lasso_method().params;
  params.push_back({"alpha", "0.5", RealRange{1e-3, 1}, "The L1 share of the penalty"});
  return {"elastic-net", "Regression with L1 and L2 penalties, as in glmnet", params, fit};
}

}  // namespace cosift
