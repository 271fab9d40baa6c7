#include "engine/evaluate/regression.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "engine/base/algebra.h"

namespace cosift {

namespace {

bool varies(const Array& values) {
  constexpr double rounding = 1e-13;
  return values.maxCoeff() - values.minCoeff() > rounding * values.abs().maxCoeff();
}

double root_mean_square(const Array& values) {
  return std::sqrt(values.square().mean());
}

Array standardised(const Array& values) {
  const Array centred = values - values.mean();
  return centred / root_mean_square(centred);
}

}  // namespace

Scores regression_scores(std::span<const double> predicted, std::span<const double> responses) {
  Scores scores;
  if (responses.empty()) return scores;
  // `slopes` are the metric's derivatives by each sample's share of the whole.
  const auto add = [&](const std::string& name, double value, const Array& slopes) {
    scores.metrics[name] = value;
    scores.influence[name] = to_list(Array(slopes / real(slopes.size())));
  };
  const Array f = to_vector(predicted);
  const Array y = to_vector(responses);
  const double rmse = root_mean_square(f - y);
  const Array squares = rmse > 0 ? Array(((f - y) / rmse).square()) : Array::Ones(y.size());
  add("rmse", rmse, rmse * (squares - 1) / 2);
  if (!varies(y)) return scores;

  const Array v = standardised(y);
  const double unexplained = std::pow(rmse / root_mean_square(y - y.mean()), 2);
  add("r2", 1 - unexplained, unexplained * (v.square() - squares));
  if (!varies(f)) return scores;

  const Array u = standardised(f);
  const double r = std::clamp((u * v).mean(), -1.0, 1.0);
  add("correlation", r, u * v - r * (u.square() + v.square()) / 2);
  return scores;
}

}  // namespace cosift
