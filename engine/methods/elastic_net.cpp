#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/ranking.h"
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

// A penalty that the inner folds tried.
struct PathPoint {
  double lambda;
  double deviance;  // Mean of the held-out samples.
  double std_error;
};

// Collective. glmnet scales its penalty factors, with a 0 for each covariate, to a mean of 1. It
// also standardises by the weighted deviations, which comes to a factor of each gene's own.
PenaltyFactors factors_as_in_glmnet(const TrainingSet& training, const Design& design,
                                    const Family& family) {
  const Vector given = to_vector(training.penalty_factors_of(training.samples.features));
  Index terms = std::ssize(training.covariates) - (training.has_offset ? 1 : 0);
  for (Index c = 0; c < std::ssize(training.references); ++c)
    terms -= training.references[c] == c ? 1 : 0;
  const double dropped = real(std::ranges::count(training.penalty_factors, INFINITY));
  const double scale =
      (real(given.size() + terms) + dropped) / std::max(given.sum() + dropped, 1e-300);
  const Array factors = scale * to_vector(training.penalty_factors_of(design.feature_ids()));
  if (design.comm().sum(std::ssize(training.outcome.weights)) == 0) return {factors, factors};
  const Matrix shares = family.weights() / real(design.samples());
  const Array means = design.transpose_times(shares).topRows(design.features());
  const Array squares = design.weighted_squares(shares).topRows(design.features());
  const Array variances = (squares - means.square()).max(1e-12);
  return {factors * variances.sqrt(), factors * variances};
}

// What all the paths of a fit share.
struct Penalty {
  double alpha;
  PenaltyFactors factors;
  Matrix loadings;

  ElasticNetPath path_of(const Design& design, const Family& family, StopToken stop) const {
    Vector variances = prior_variances(design, 1);
    if (!std::holds_alternative<Cox>(family.likelihood()))
      variances[design.features()] = intercept_variance;
    return {{design, family, variances, loadings}, alpha, stop, factors};
  }
};

// Collective. A fold's risk sets are too small to judge by alone, so for survival this is what its
// samples add to the loss of the others, as in cv.glmnet.
double held_out_loss(const Design& design, const Family& family, const Indices& held_out,
                     const ElasticNetPath& path) {
  if (std::holds_alternative<Cox>(family.likelihood()))
    return family.at(design.times(path.coefficients())).value - path.loss();
  return family.subset(held_out).at(design.subset(held_out), path.coefficients()).value;
}

// glmnet takes λ in a response's units, and solves for the standardised response.
double given_lambda(const Params& params, double unit) {
  constexpr double least = 1e-7;  // Below it, the solver's tolerance is lost in rounding.
  if (params.real("lambda") >= least * unit) return params.real("lambda") / unit;
  throw input_error(
      "lambda={:g} is as good as no penalty for this outcome. Give {:.1g} or more, or use "
      "⟦method=ridge⟧ with a large variance.",
      params.real("lambda"), unit == 1 ? least : 2 * least * unit);
}

// The mean of the folds' deviances a sample, and its standard error among them.
PathPoint point_of(double lambda, const Array& losses, const Array& sizes) {
  const double mean = 2 * losses.sum() / sizes.sum();
  const Array squares = (sizes > 0).select(sizes * (2 * losses / sizes - mean).square(), 0);
  return {lambda, mean, std::sqrt(squares.sum() / sizes.sum() / real(sizes.size() - 1))};
}

// The point of least held-out deviance; the first of those that are equal to rounding.
Index best_point(const std::vector<PathPoint>& curve) {
  Index best = 0;
  for (Index k = 1; k < std::ssize(curve); ++k) {
    if (curve[k].deviance + 1e-9 * std::abs(curve[k].deviance) < curve[best].deviance) best = k;
  }
  return best;
}

// Collective. The folds move down the path together, and stop when their held-out loss has been
// above its best for a fifth of the path.
std::vector<PathPoint> cross_validated_curve(const TrainingSet& training, const Design& design,
                                             const Family& family, const Penalty& penalty,
                                             double largest, const Params& params,
                                             const Control& control) {
  const Index length = params.integer("path_length");
  const double ratio = !params.is_auto("path_ratio")          ? params.real("path_ratio")
                       : design.samples() < design.features() ? 1e-2
                                                              : 1e-4;
  const std::vector<Split> splits = inner_splits(training, params.integer("inner_folds"));
  std::vector<ElasticNetPath> paths;
  Array sizes(splits.size());
  for (const Split& split : splits) {
    sizes[std::ssize(paths)] = design.comm().sum(family.weights()(split.held_out).sum());
    paths.push_back(penalty.path_of(design.subset(split.training), family.subset(split.training),
                                    control.stop));
  }
  std::vector<PathPoint> curve;
  Array losses(splits.size());
  for (Index step = 0; step < length && step - best_point(curve) <= std::max<Index>(length / 5, 5);
       ++step) {
    const double lambda = largest * std::pow(ratio, real(step) / real(length - 1));
    for (Index fold = 0; fold < losses.size(); ++fold) {
      if (paths[fold].explained() < saturated) paths[fold].move_to(lambda, path_tolerance);
      losses[fold] = held_out_loss(design, family, splits[fold].held_out, paths[fold]);
    }
    curve.push_back(design.comm().from_root(point_of(lambda, losses, sizes)));
    control.progress.report(step + 1, length);
  }
  return curve;
}

double chosen_lambda(const std::vector<PathPoint>& curve, const Params& params) {
  const PathPoint& best = curve[best_point(curve)];
  if (params.is_auto("lambda")) return best.lambda;
  return std::ranges::find_if(curve,
                              [&](const PathPoint& point) {
                                return point.deviance <= best.deviance + best.std_error;
                              })
      ->lambda;
}

SavedState state_of(double lambda, const std::vector<PathPoint>& curve) {
  return {{"lambda", {lambda}},
          {"lambdas", each(curve, &PathPoint::lambda)},
          {"deviances", each(curve, &PathPoint::deviance)},
          {"errors", each(curve, &PathPoint::std_error)}};
}

std::vector<PathPoint> curve_in(const SavedState& state) {
  std::vector<PathPoint> curve;
  for (std::size_t k = 0; state.contains("lambdas") && k < state.at("lambdas").size(); ++k)
    curve.push_back(
        {state.at("lambdas")[k], state.at("deviances").at(k), state.at("errors").at(k)});
  return curve;
}

Indices active_genes(const ElasticNetPath& path, const Design& design, Index part) {
  return where(design.features(), [&](Index j) { return path.coefficients()(j, part) != 0; });
}

// Collective. For each part, the models of all samples along the curve, in the response's unit. The
// path is solved loosely, so the chosen point's count of genes is taken from the `solved` one.
std::vector<NumberTables> follow(ElasticNetPath path, const std::vector<PathPoint>& curve,
                                 const Design& design, double unit, double chosen,
                                 const ElasticNetPath& solved) {
  constexpr Index most_followed = 20;
  const Index parts = path.coefficients().cols();
  std::vector<NumberTables> tables(parts, {{"path", {{"lambda", "deviance", "std_error", "genes"}}},
                                           {"path_weights", {{"point", "feature", "std_weight"}}}});
  std::vector<Indices> followed(parts);
  for (const auto& [lambda, deviance, std_error] : curve) {
    if (path.explained() < saturated) path.move_to(lambda, path_tolerance);
    for (Index k = 0; k < parts; ++k) {
      const Vector weights = unit * path.coefficients().col(k);
      const Indices active = active_genes(path, design, k);
      for (const Index j : pick(active, best_first(to_list(Vector(weights(active).cwiseAbs()))))) {
        if (std::ssize(followed[k]) < most_followed && std::ranges::count(followed[k], j) == 0)
          followed[k].push_back(j);
      }
      NumberTable& points = tables[k].at("path");
      for (const Index j : followed[k])
        tables[k]
            .at("path_weights")
            .add({real(points.rows()), real(design.feature_ids()[j]), weights[j]});
      points.add({unit * lambda, unit * unit * deviance, unit * unit * std_error,
                  real((lambda == chosen ? active_genes(solved, design, k) : active).size())});
    }
  }
  return tables;
}

Fit fit_elastic_net(const TrainingSet& training, const Params& params, const Control& whole) {
  constexpr double approach = 0.7;  // Warm starts from this near keep the working sets small.
  constexpr double least_useful_lambda = 1e-9;
  const Control control = whole.step(0, 1);
  Parts parts(training);
  const Design& design = parts.design();
  const ResponseScale response = ResponseScale::of(training);
  const Family family = joint_family(training, response);
  const Penalty penalty{params.has("alpha") ? params.real("alpha") : 1,
                        factors_as_in_glmnet(training, design, family),
                        parts.count() > 1 ? Matrix() : common_factors(design)};
  ElasticNetPath path = penalty.path_of(design, family, control.stop);
  double lambda = path.largest_lambda();
  std::vector<PathPoint> curve;
  const SavedState* saved = control.checkpoint.saved();
  // A checkpoint of version 1 has no curve.
  if (saved != nullptr && (saved->contains("lambdas") || !training.is_described)) {
    lambda = saved->at("lambda").at(0);
    curve = curve_in(*saved);
  } else if (params.is_number("lambda")) {
    lambda = given_lambda(params, response.scale);
  } else if (lambda > least_useful_lambda) {
    curve = cross_validated_curve(training, design, family, penalty, lambda, params, control);
    lambda = chosen_lambda(curve, params);
    control.checkpoint.save(state_of(lambda, curve));
  }
  const ElasticNetPath start = path;
  for (int step = 1; path.largest_lambda() * std::pow(approach, step) > lambda; ++step) {
    path.move_to(path.largest_lambda() * std::pow(approach, step), 10 * path_tolerance);
  }
  const bool converged = path.move_to(lambda, result_tolerance);
  const std::vector<NumberTables> tables =
      training.is_described ? follow(start, curve, design, response.scale, lambda, path)
                            : std::vector<NumberTables>(parts.count());
  for (Index k = 0; k < parts.count(); ++k) {
    const Indices genes = active_genes(path, design, k);
    const Indices columns = concatenated(genes, sequence({design.features(), design.columns()}));
    parts.set(
        k, {.design = design.keep(genes),
            .coefficients = path.coefficients()(columns, k),
            .std_errors = Vector::Constant(std::ssize(columns), NAN),
            .converged = converged,
            .lambda = params.is_number("lambda") ? params.real("lambda") : response.scale * lambda,
            .tables = tables[k]});
  }
  Fit fit = parts.fit();
  fit.model.link = joint_link(training);
  return fit;
}

Names review_elastic_net(const Params& params) {
  const Names idle = params.changed_among({"inner_folds", "path_length", "path_ratio"});
  if (!params.is_number("lambda") || idle.empty()) return {};
  return {fmt::format(
      "with lambda given there is no path to cross-validate, so this is ignored: {}. Leave it out, "
      "or leave lambda at auto.",
      list_names(idle))};
}

// Each inner fold has a design and a place on the path.
Memory elastic_net_memory(const Params& params, const Shape& shape) {
  Memory memory = usual_memory(params, shape);
  memory.solving +=
      8 * real(params.integer("inner_folds")) * (5 * shape.local_samples() + 10 * shape.genes) +
      8 * (shape.parts - 1) *
          (12 * shape.local_samples() +
           (2 * real(params.integer("inner_folds")) + 12) * shape.genes);
  return memory;
}

}  // namespace

Method lasso_method() {
  return {
      .name = "lasso",
      .summary = "L1-penalised logistic, multinomial, Cox or linear regression, as in glmnet",
      .phrase = "the lasso [Tibshirani 1996], with glmnet's objective [Friedman 2010]",
      .params =
          {{"lambda", "auto", RealRange{1e-100, 1e100, true, "1se"},
            "The penalty, in the units of a response. auto is the best by inner cross-validation, "
            "and 1se the largest within a standard error of that"},
           {"inner_folds", "5", IntegerRange{2, 100}, "Folds of that cross-validation"},
           {"path_length", "100", IntegerRange{2, 1000}, "Penalties that it tries"},
           {"path_ratio", "auto", RealRange{1e-6, 0.99, true},
            "The smallest over the largest; auto is 0.01, or 1e-4 with more samples than genes"}},
      .run = fit_elastic_net,
      .sources = {"[Tibshirani 1996] Tibshirani R. J R Stat Soc B 58:267-288.",
                  "[Friedman 2010] Friedman J, Hastie T, Tibshirani R. J Stat Softw 33(1):1-22."},
      .memory = elastic_net_memory,
      .review = review_elastic_net,
      .has_inner_folds = [](const Params& params) { return !params.is_number("lambda"); },
      .revision =
          [](const Cohort& cohort) {
            const Outcome& outcome = cohort.outcome;
            return outcome.class_count() > 2 || !outcome.weights.empty() ||
                           !cohort.covariates.empty()
                       ? 2
                       : 1;
          },
      .penalty_factors = Method::PenaltyFactors::any};
}

Method elastic_net_method() {
  Method method = lasso_method();
  method.name = "elastic-net";
  method.summary = "Regression with L1 and L2 penalties, as in glmnet";
  method.phrase = "the elastic net [Zou 2005], with glmnet's objective [Friedman 2010]";
  method.sources[0] = "[Zou 2005] Zou H, Hastie T. J R Stat Soc B 67:301-320.";
  method.params.push_back({"alpha", "0.5", RealRange{1e-3, 1}, "The L1 share of the penalty"});
  return method;
}

}  // namespace cosift
