#include "engine/solvers/lbfgs.h"

#include "engine/solvers/line_search.h"

namespace cosift {

LbfgsSummary minimise_lbfgs(const Communicator& comm, const Objective& objective, Vector start,
                            const LbfgsOptions& options, StopToken stop) {
  const Index dimension = start.size();
  LbfgsSummary summary{std::move(start), false, 0, {comm, dimension, options.history}};
  LbfgsHistory& history = summary.history;
  Vector gradient;
  double value = objective.evaluate(summary.x, gradient);

  for (; !objective.is_solved(); ++summary.iterations) {
    if (summary.iterations == options.most_iterations) return summary;
    stop.check(comm);
    const Vector direction = -history.times(gradient);
    Vector next_gradient;
    double next_value = 0;
    const auto probe = [&](double length) {
      next_value = objective.evaluate(summary.x + length * direction, next_gradient);
      return LinePoint{next_value, next_gradient.dot(direction)};
    };
    const auto step = wolfe_search({value, gradient.dot(direction)}, probe);
    if (!step) {
      value = objective.evaluate(summary.x, gradient);
      if (history.pairs() == 0) return summary;
      history.clear();
      continue;
    }
    history.add(*step * direction, next_gradient - gradient);
    summary.x += *step * direction;
    value = next_value;
    gradient = std::move(next_gradient);
  }
  summary.converged = true;
  return summary;
}

}  // namespace cosift
