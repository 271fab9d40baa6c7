#include "engine/evaluate/survival.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "engine/base/folds.h"
#include "engine/base/significance.h"
#include "engine/evaluate/ties.h"
#include "engine/families/cox.h"
#include "engine/solvers/decompositions.h"

namespace cosift {

namespace {

constexpr double risk_rounding = 1e-9;

// As in R's survival package, so that times found by subtraction tie as they should.
double time_rounding(std::span<const double> times) {
  return 1.5e-8 * std::reduce(times.begin(), times.end()) / std::max(real(times.size()), 1.0);
}

Ties tied_times(std::span<const double> times) {
  return {times, sequence(std::ssize(times)), time_rounding(times)};
}

std::vector<Indices> folds_of(std::span<const int> fold_of, Index samples) {
  return fold_of.empty() ? std::vector<Indices>{sequence(samples)} : members_of(fold_of);
}

// A growing set of ranks, as a Fenwick tree.
class RankCounts {
 public:
  explicit RankCounts(Index ranks) : tree_(ranks + 1) {}

  void add(Index rank) {
    ++size_;
    for (Index k = rank + 1; k < std::ssize(tree_); k += k & -k) ++tree_[k];
  }

  double size() const { return real(size_); }
  // Those equal to it count a half.
  double below(Index rank) const {
    return real(strictly_below(rank) + strictly_below(rank + 1)) / 2;
  }

 private:
  Index strictly_below(Index rank) const {
    Index count = 0;
    for (Index k = rank; k > 0; k -= k & -k) count += tree_[k];
    return count;
  }

  Indices tree_;
  Index size_ = 0;
};

// For each sample, the comparable pairs that it is in, and how many of them are concordant.
struct PairCounts {
  std::vector<double> pairs;
  std::vector<double> concordant;

  void add(const Ties& times, std::span<const int> events, const Indices& rank_of, Index ranks) {
    const auto with = [&](Index run, int event) {
      return times[run] | std::views::filter([=](Index i) { return events[i] == event; });
    };
    RankCounts outlived(ranks);
    RankCounts outliving(ranks);
    for (Index run = 0; run < times.runs(); ++run) {
      const auto meet_earlier_events = [&](Index i) {
        pairs[i] += outlived.size();
        concordant[i] += outlived.size() - outlived.below(rank_of[i]);
      };
      for (const Index i : with(run, 1)) meet_earlier_events(i);
      for (const Index i : with(run, 1)) outlived.add(rank_of[i]);
      for (const Index i : with(run, 0)) meet_earlier_events(i);
    }
    for (Index run = times.runs() - 1; run >= 0; --run) {
      for (const Index i : with(run, 0)) outliving.add(rank_of[i]);
      for (const Index i : with(run, 1)) {
        pairs[i] += outliving.size();
        concordant[i] += outliving.below(rank_of[i]);
      }
      for (const Index i : with(run, 1)) outliving.add(rank_of[i]);
    }
  }
};

// Tied samples go where the middle of their run falls.
void cut_at_quantiles(std::span<const double> risks, const Indices& samples, int count,
                      std::vector<int>& group_of) {
  const Ties ties(risks, samples, risk_rounding);
  for (Index run = 0; run < ties.runs(); ++run) {
    const Index twice_middle = ties.samples_before(run) + ties.samples_before(run + 1);
    for (const Index i : ties[run])
      group_of[i] = static_cast<int>((count * twice_middle - 1) / (2 * std::ssize(samples)));
  }
}

}  // namespace

Scores survival_scores(std::span<const double> risks, std::span<const double> times,
                       std::span<const int> events, std::span<const int> fold_of) {
  const Index n = std::ssize(risks);
  const double rounding = time_rounding(times);
  PairCounts counts{std::vector<double>(n), std::vector<double>(n)};
  Indices rank_of(n);
  for (const Indices& fold : folds_of(fold_of, n)) {
    const Ties ranks(risks, fold, risk_rounding);
    for (Index rank = 0; rank < ranks.runs(); ++rank) {
      for (const Index i : ranks[rank]) rank_of[i] = rank;
    }
    counts.add({times, fold, rounding}, events, rank_of, ranks.runs());
  }
  // Each pair was counted for both of its samples.
  const double pairs = std::reduce(counts.pairs.begin(), counts.pairs.end()) / 2;
  if (pairs == 0) return {};
  const double c = std::reduce(counts.concordant.begin(), counts.concordant.end()) / 2 / pairs;
  std::vector<double> influence(n);
  for (Index i = 0; i < n; ++i) influence[i] = (counts.concordant[i] - c * counts.pairs[i]) / pairs;
  return {{{"concordance", c}}, {{"concordance", std::move(influence)}}};
}

std::vector<SurvivalStep> kaplan_meier(std::span<const double> times, std::span<const int> events) {
  const Ties ties = tied_times(times);
  std::vector<SurvivalStep> steps;
  double survival = 1;
  for (Index run = 0; run < ties.runs(); ++run) {
    const Index at_risk = std::ssize(times) - ties.samples_before(run);
    const Index ended = std::ranges::count(ties[run], 1, [&](Index i) { return events[i]; });
    survival *= 1 - real(ended) / real(at_risk);
    steps.push_back({times[ties[run][0]], survival, at_risk, ended, std::ssize(ties[run]) - ended});
  }
  return steps;
}

std::optional<double> log_rank_p(std::span<const double> times, std::span<const int> events,
                                 std::span<const int> group_of, std::span<const int> strata) {
  const std::vector<int> groups = distinct(std::vector(group_of.begin(), group_of.end()));
  const Index count = std::ssize(groups);
  if (count < 2) return std::nullopt;
  Vector excess = Vector::Zero(count);  // Events observed, less those expected.
  Matrix covariance = Matrix::Zero(count, count);
  const double rounding = time_rounding(times);
  for (const Indices& stratum : folds_of(strata, std::ssize(times))) {
    const Ties ties(times, stratum, rounding);
    Vector at_risk = Vector::Zero(count);
    for (Index run = ties.runs() - 1; run >= 0; --run) {
      double ended = 0;
      for (const Index i : ties[run]) {
        const Index group = std::ranges::lower_bound(groups, group_of[i]) - groups.begin();
        ++at_risk[group];
        excess[group] += events[i];
        ended += events[i];
      }
      if (ended == 0) continue;
      const double all = at_risk.sum();
      const Vector shares = at_risk / all;
      const double spread = ended * (all - ended) / std::max(all - 1, 1.0);
      excess -= ended * shares;
      covariance.diagonal() += spread * shares;
      covariance -= spread * shares.lazyProduct(shares.transpose());
    }
  }
  // The excesses sum to zero, and a group that meets no event has none: such directions are left
  // out.
  const auto [values, vectors] = symmetric_eigenpairs(covariance);
  double statistic = 0;
  double freedom = 0;
  for (Index k = 0; k < count; ++k) {
    if (values[k] <= 1e-10 * std::max(values.maxCoeff(), 1.0)) continue;
    statistic += std::pow(vectors.col(k).dot(excess), 2) / values[k];
    ++freedom;
  }
  if (freedom == 0) return std::nullopt;
  return chi_square_tail(statistic, freedom);
}

std::vector<double> martingale_residuals(const Outcome& truth, const std::vector<double>& risks) {
  Loss loss;
  loss.margins = to_vector(risks);
  Cox::of(Communicator::self(), to_vector(truth.times), to_vector(converted<double>(truth.events)),
          {}, truth.strata)
      .evaluate(loss);
  return to_list(Vector(-loss.residuals));
}

std::vector<int> risk_groups(std::span<const double> risks, int count,
                             std::span<const int> fold_of) {
  std::vector<int> group_of(risks.size());
  cut_at_quantiles(risks, sequence(std::ssize(risks)), count, group_of);
  for (const Indices& fold : members_of(fold_of)) {
    if (std::ssize(fold) >= count) cut_at_quantiles(risks, fold, count, group_of);
  }
  return group_of;
}

}  // namespace cosift
