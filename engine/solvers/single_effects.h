#pragma once

#include <functional>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/parallel/control.h"

namespace cosift {

/// A linear regression, as correlations. It is the same on all ranks.
struct Correlations {
  Communicator comm;
  double samples;
  double deviation;                            ///< Of the response.
  Vector with_response;                        ///< Of each feature.
  std::function<Vector(const Vector&)> times;  ///< Collective. The features' own, times a vector.
};

/// The posterior of a vector of weights that are all zero but one.
struct SingleEffect {
  Vector shares;  ///< α, the probability that each feature is that one.
  double prior_variance = 0;
  double evidence = 0;  ///< The log of its Bayes factor.
};

struct SingleEffects {
  std::vector<SingleEffect> effects;  ///< Those that the data ask for, strongest first.
  bool converged = false;
};

/// Collective. Iterative Bayesian stepwise selection (Wang, Sarkar, Carbonetto and Stephens, 2020),
/// with each prior variance and the noise's variance estimated. An update takes one product.
SingleEffects fit_single_effects(const Correlations& problem, Index effects, Index most_rounds,
                                 const Control& control = {});

}  // namespace cosift
