#include "engine/solvers/lbfgs.h"

#include <utility>

namespace cosift {

Lbfgs::Lbfgs(const Communicator& comm, Vector start, Index pairs, Index most_iterations)
    : history_(comm, start.size(), pairs),
      most_iterations_(most_iterations),
      trial_(std::move(start)) {}

bool Lbfgs::take(double value, Vector gradient, const std::function<bool()>& is_solved) {
  using enum WolfeSearch::Verdict;
  if (is_stuck_) return false;
  auto verdict = line_ ? line_->take({value, gradient.dot(direction_)}) : found;
  if (verdict == found) {
    if (line_) {
      history_.add(line_->step() * direction_, gradient - gradient_);
      ++iterations_;
    }
    converged_ = is_solved();
    if (converged_ || iterations_ >= most_iterations_) return false;
    point_ = trial_;
    gradient_ = std::move(gradient);
    direction_ = -history_.times(gradient_);
    const double slope = gradient_.dot(direction_);
    line_.emplace(LinePoint{value, slope});
    verdict = slope < 0 ? goes_on : failed;
  }
  if (verdict == goes_on && line_) {
    trial_ = point_ + line_->step() * direction_;
    return true;
  }
  // Back to the last point, and on from there without the history that misled it.
  line_.reset();
  trial_ = point_;
  is_stuck_ = history_.pairs() == 0;
  history_.clear();
  ++iterations_;
  return true;
}

Vector minimise_lbfgs(const std::function<double(const Vector&, Vector&)>& evaluate,
                      const Communicator& comm, Vector start, double tolerance) {
  Lbfgs search(comm, std::move(start), 64, most_lbfgs_iterations);
  Vector gradient;
  for (bool goes_on = true; goes_on;) {
    const double value = evaluate(search.trial(), gradient);
    goes_on = search.take(value, gradient, [&] { return gradient.norm() < tolerance; });
  }
  return search.trial();
}

}  // namespace cosift
