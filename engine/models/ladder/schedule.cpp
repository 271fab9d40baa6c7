#include "engine/models/ladder/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace cosift {
namespace {

// A held-out loss so far above the least has a weight of about 1e-11.
constexpr double far_behind = 50;

// The solves of a descent: all genes at each level, then the lower rungs down to `last`.
class Schedule {
 public:
  Schedule(const Descents& descents, Index last) {
    const Index genes = descents.all_genes(0).size();
    sizes_.assign(first_levels.size(), genes);
    const Indices lower = round_sizes_below(0.75 * real(genes));
    for (const Index size : lower | std::views::reverse) {
      if (size > last) sizes_.push_back(size);
    }
    if (last < genes) sizes_.push_back(last);
  }

  Index count() const { return std::ssize(sizes_); }
  static double level(Index k) { return k < std::ssize(first_levels) ? first_levels[k] : 1; }

  std::vector<Candidate> solve(Descents& descents, Index k, const Control& control,
                               Descents* stand_in = nullptr) const {
    const Control step = control.between(share_before(k), share_before(k + 1));
    descents.step_to(sizes_[k], level(k),
                     step.named(fmt::format("{}{}", stand_in != nullptr ? "sampled" : "solve", k)),
                     stand_in);
    return descents.candidates();
  }

  void add_next(ScoredSolves& done, Descents& descents, const HeldOutFolds& held_out,
                const Control& control, Descents* stand_in = nullptr) const {
    const Index k = std::ssize(done.solves);
    done.solves.push_back(solve(descents, k, control, stand_in));
    done.rungs.push_back(held_out.score(level(k)));
    done.rungs.back().is_sampled = stand_in != nullptr;
  }

  bool is_through(const ScoredSolves& done) const { return std::ssize(done.solves) == count(); }

 private:
  // A solve's time goes about with its size.
  double share_before(Index k) const {
    const auto work = [&](Index end) {
      return real(std::reduce(sizes_.begin(), sizes_.begin() + end) + end);
    };
    return work(k) / work(count());
  }

  Indices sizes_;
};

// Whether all rungs from `first` on are.
bool are_far_behind(const std::vector<Rung>& rungs, std::size_t first) {
  const std::vector<double> losses = each(rungs, &Rung::loss);
  const double bar = std::ranges::min(losses) + far_behind;
  return std::ranges::all_of(losses | std::views::drop(first),
                             [&](double loss) { return loss > bar; });
}

}  // namespace

Solves descend_to(Descents& descents, Index last, const Control& control) {
  const Schedule schedule(descents, last);
  Solves solves;
  for (Index k = 0; k < schedule.count(); ++k)
    solves.push_back(schedule.solve(descents, k, control));
  return solves;
}

ScoredSolves descend_and_score(Descents& descents, const HeldOutFolds& held_out,
                               const Control& control) {
  const Schedule schedule(descents, 1);
  ScoredSolves done;
  while (!schedule.is_through(done)) schedule.add_next(done, descents, held_out, control);
  return done;
}

ScoredSolves descend_with_sample(Descents& descents, const HeldOutFolds& held_out,
                                 const TrainingSet& sample, const Standardisation& units,
                                 const Control& control) {
  const Schedule schedule(descents, 1);
  descents.let_last_follow();
  ScoredSolves done;
  do {
    schedule.add_next(done, descents, held_out, control);
  } while (!schedule.is_through(done) && !are_far_behind(done.rungs, done.rungs.size() - 1));
  const std::size_t unsampled = done.solves.size();
  if (!schedule.is_through(done)) {
    Descents stand_in(sample, units, {sequence(sample.samples.local_count())}, descents.tolerance(),
                      control.stop);
    while (!schedule.is_through(done) && are_far_behind(done.rungs, unsampled))
      schedule.add_next(done, descents, held_out, control, &stand_in);
  }
  if (are_far_behind(done.rungs, unsampled)) return done;
  done.solves.resize(unsampled);
  done.rungs.resize(unsampled);
  descents.adopt(done.solves.back());
  while (!schedule.is_through(done)) schedule.add_next(done, descents, held_out, control);
  return done;
}

void refit_weighted(Descents& descents, Solves& solves, const std::vector<Rung>& rungs,
                    const Control& control) {
  const Indices weighted = where(std::ssize(rungs), [&](Index k) { return rungs[k].weight > 0; });
  for (Index step = 0; step < std::ssize(weighted); ++step) {
    Candidate& last = solves[weighted[step]].back();
    last = descents.refit(last, control.named("refit").step(step, std::ssize(weighted)));
  }
}

}  // namespace cosift
