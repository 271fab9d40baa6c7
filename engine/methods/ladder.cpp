#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/models/descent.h"
#include "engine/models/held_out_loss.h"
#include "engine/models/parts.h"

// Ridge models on nested sets of genes, weighed by their held-out loss. See docs/ladder.md.

namespace cosift {
namespace {

using Eigen::indexing::all;

constexpr Index inner_folds = 5;
// With fewer samples each is a fold, so that the luck of the draw has no say.
constexpr Index least_drawn_samples = 20;
// With so many samples one of the folds is enough.
constexpr Index holdout_samples = 5000;
constexpr double least_weight = 0.01;

// All genes, then 1, 2, 5, 10, … below three quarters of them and `wanted`; largest first.
Indices rung_sizes(Index genes, Index wanted) {
  Indices sizes{genes, std::min(wanted, genes)};
  for (Index decade = 1; decade < genes; decade *= 10) {
    for (const Index size : {decade, 2 * decade, 5 * decade}) {
      if (4 * size < 3 * genes) sizes.push_back(size);
    }
  }
  sizes = distinct(sizes);
  std::ranges::reverse(sizes);
  return sizes;
}

// Collective. Calls `visit` on each rung. A rung's time goes about with its size.
template <class Visit>
void descend(Descent& descent, const Indices& sizes, const Control& control, Visit visit) {
  const double total = real(std::reduce(sizes.begin(), sizes.end()) + std::ssize(sizes));
  double done = 0;
  for (Index rung = 0; rung < std::ssize(sizes); ++rung) {
    const double before = std::exchange(done, done + real(sizes[rung] + 1));
    descent.step_to(
        sizes[rung],
        control.between(before / total, done / total).named(std::to_string(sizes[rung])));
    visit(rung);
  }
}

// The margins that samples got from descents without them, in the outcome's own units.
struct OutOfFold {
  TrainingSet samples;
  std::vector<int> fold_of;
  Matrix null_margins = {};
  std::vector<Matrix> margins = {};  // For each rung.
  bool converged = true;
};

// Collective.
OutOfFold out_of_fold(const TrainingSet& training, const std::vector<Split>& splits,
                      const Indices& sizes, const Control& control) {
  Indices held_out;
  for (const Split& split : splits) held_out = concatenated(held_out, split.held_out);
  held_out = sorted(held_out);
  OutOfFold pooled{training.subset(held_out), std::vector<int>(held_out.size())};
  pooled.null_margins.resize(std::ssize(held_out), training.classes > 2 ? training.classes : 1);
  pooled.margins.assign(sizes.size(), pooled.null_margins.setZero());
  for (int fold = 0; fold < std::ssize(splits); ++fold) {
    const TrainingSet inner = training.subset(splits[fold].training);
    Descent descent(inner, Standardisation::of(inner), control.stop);
    Design unseen = descent.units().design(training.subset(splits[fold].held_out));
    const ResponseScale response = descent.units().response;
    const Indices rows = positions_in(held_out, splits[fold].held_out);
    for (const Index i : rows) pooled.fold_of[i] = fold;
    pooled.null_margins(rows, all) =
        response.centre + response.scale * unseen.times(descent.null_model()).array();
    descend(descent, sizes, control.step(fold, std::ssize(splits)), [&](Index rung) {
      unseen = unseen.keep(descent.survivors());
      pooled.margins[rung](rows, all) = response.scale * unseen.times(descent.coefficients());
    });
    pooled.converged = pooled.converged && descent.converged();
  }
  return pooled;
}

// Collective. Each rung's slope and loss, and what follows from those.
Ladder curve_of(const OutOfFold& pooled, const Indices& sizes, StopToken stop) {
  const Communicator& comm = pooled.samples.samples.comm;
  const HeldOutLoss loss(pooled.samples, pooled.null_margins);
  Ladder ladder;
  for (Index rung = 0; rung < std::ssize(sizes); ++rung) {
    stop.check(comm);
    const double slope = loss.best_slope(pooled.margins[rung]);
    ladder.rungs.push_back(
        {sizes[rung], comm.from_root(loss.at(slope, pooled.margins[rung])), slope});
  }
  const double least = std::ranges::min(each(ladder.rungs, &Rung::loss));
  ladder.gain = comm.from_root(loss.of_null_model()) - least;
  for (const Rung& rung : ladder.rungs) {
    if (rung.loss <= least + telling_loss) ladder.suggested_size = rung.size;
  }
  return ladder;
}

// Collective. w ∝ exp(−L/2) over the rungs of at most `top` genes, without the least of them.
void weigh(const Communicator& comm, std::vector<Rung>& rungs, Index top) {
  const std::span allowed(
      std::ranges::find_if(rungs, [&](const Rung& rung) { return rung.size <= top; }), rungs.end());
  Array losses(allowed.size());
  std::ranges::transform(allowed, losses.begin(), &Rung::loss);
  Array weights = ((losses.minCoeff() - losses) / 2).exp();
  weights = (weights < least_weight * weights.sum()).select(0, weights).eval();
  weights /= weights.sum();
  comm.broadcast(entries(weights));
  for (Index k = 0; k < weights.size(); ++k) allowed[k].weight = weights[k];
}

// Collective. The model of some coefficients of the whole design, which are zero but for the rising
// genes `used`.
LinearModel model_of(const TrainingSet& training, const Standardisation& units,
                     const Matrix& coefficients, const Indices& used) {
  const Indices varying = units.features.varying();
  const Indices columns = concatenated(used, sequence({std::ssize(varying), coefficients.rows()}));
  LinearModel model{training.classes, {}, joint_link(training)};
  for (int k = 0; k < coefficients.cols(); ++k) {
    model.parts.push_back(units.on_input_scale(pick(varying, used), coefficients(columns, k),
                                               Vector::Constant(std::ssize(used), NAN),
                                               training.classes == 2 ? training.positive : k));
  }
  if (training.outcome == Outcome::survival)
    model.baseline =
        baseline_hazard(joint_family(training), units.design(training).times(coefficients));
  return model;
}

// Collective. η₀ + Σ factor·m over the rungs of a descent on all samples.
Fit combine(const TrainingSet& training, const Standardisation& units, const Indices& sizes,
            const std::vector<double>& factors, Ladder ladder, const Control& control) {
  Descent descent(training, units, control.stop);
  Matrix coefficients = descent.null_model();
  Index genes = 0;
  descend(descent, sizes, control, [&](Index rung) {
    if (factors[rung] == 0) return;
    coefficients += factors[rung] * descent.rung_model();
    genes = std::max(genes, sizes[rung]);
  });
  ladder.rung_of.resize(genes);
  for (const Index size : sizes) std::fill_n(ladder.rung_of.begin(), std::min(size, genes), size);
  const Indices order = descent.strongest(genes);
  return {model_of(training, units, coefficients, sorted(order)), descent.converged(),
          pick(units.features.varying(), order), std::move(ladder)};
}

// Collective. Gives the root what it needs to score each rung.
void gather_held_out(Ladder& ladder, const LinearModel& model, const OutOfFold& pooled) {
  const Communicator& comm = pooled.samples.samples.comm;
  for (std::size_t k = 0; k < ladder.rungs.size(); ++k) {
    Rung& rung = ladder.rungs[k];
    const Matrix margins = pooled.null_margins + rung.slope * pooled.margins[k];
    std::vector<std::vector<double>> by_part;
    for (const auto& column : margins.colwise()) by_part.push_back(to_list(column));
    rung.held_out = predictions_from(model, by_part);
    rung.held_out.values = comm.gather(std::span(rung.held_out.values));
  }
  ladder.labels = comm.gather(std::span(pooled.samples.labels));
  ladder.fold_of = comm.gather(std::span(pooled.fold_of));
  ladder.values = comm.gather(std::span(pooled.samples.values));
}

// Collective. With one class, the genes would be ranked by rounding alone.
bool has_one_class(const TrainingSet& training) {
  const Communicator& comm = training.samples.comm;
  const Index first = comm.min(
      Index{training.labels.empty() ? training.classes : std::ranges::min(training.labels)});
  return training.classes > 0 &&
         comm.sum(std::ssize(training.labels) - std::ranges::count(training.labels, first)) == 0;
}

Fit fit(const TrainingSet& training, const Params& params, std::optional<Index> top,
        const Control& control) {
  const Communicator& comm = training.samples.comm;
  const Standardisation units =
      Standardisation::of(has_one_class(training) ? training.with_features({}) : training);
  const Index genes = std::ssize(units.features.varying());
  const Index most = top.value_or(genes);
  if (params.integer("rung") > 0) {
    const Index last = std::min(params.integer("rung"), most);
    Indices sizes = rung_sizes(genes, last);
    std::erase_if(sizes, [&](Index size) { return size < std::min(last, genes); });
    std::vector<double> factors(sizes.size());
    factors.back() = 1;
    return combine(training, units, sizes, factors, {}, control.named("all"));
  }

  const Indices sizes = rung_sizes(genes, most);
  const Index samples = comm.sum(training.samples.local_count());
  const Index folds = samples < least_drawn_samples ? samples : inner_folds;
  const std::vector<Split> splits =
      first_of(inner_splits(training, folds), samples >= holdout_samples ? 1 : folds);
  const double share = real(splits.size()) / real(splits.size() + 1);
  const OutOfFold pooled = out_of_fold(training, splits, sizes, control.between(0, share));
  Ladder ladder = curve_of(pooled, sizes, control.stop);
  weigh(comm, ladder.rungs, most);
  std::vector<double> factors;
  for (const Rung& rung : ladder.rungs) factors.push_back(rung.weight * rung.slope);
  Fit result = combine(training, units, sizes, factors, std::move(ladder),
                       control.between(share, 1).named("all"));
  if (result.ladder) gather_held_out(*result.ladder, result.model, pooled);
  result.converged = result.converged && pooled.converged;
  return result;
}

}  // namespace

Method ladder_method() {
  return {
      .name = "ladder",
      .summary = "Ridge models on ever fewer genes, weighed by held-out loss; ⟦top⟧ caps the genes",
      .params = {{"rung", "0", IntegerRange{0, 2'000'000'000},
                  "Above 0, give the model of so many genes alone, with no weighing"}},
      .run = fit,
      .has_inner_folds = [](const Params& params) { return params.integer("rung") == 0; }};
}

}  // namespace cosift
