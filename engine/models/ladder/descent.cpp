#include "engine/models/ladder/descent.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>
#include <utility>

#include "engine/base/ranking.h"
#include "engine/models/ladder/inner_folds.h"

namespace cosift {
namespace {

// Keeps 1/γ finite for a weight of exactly zero.
constexpr double least_strength = 1e-100;

// Two classes are fitted as the difference of their two columns, whose variance is twice a
// column's.
double variance_factor(const TrainingSet& training) {
  return training.outcome.class_count() == 2 ? 2 : 1;
}

// c, about the loss's curvature at the null model.
double curvature_constant(const TrainingSet& training) {
  if (training.outcome.kind == OutcomeKind::classes)
    return 1 / real(training.outcome.class_count());
  return training.outcome.kind == OutcomeKind::survival ? 1 : 0.5;
}

// A product rounds the weights, so a second one takes what the first left, unless a rough one will
// do.
void set_margins(const LimitedMatrix& z, const Matrix& fixed_terms, RidgeFit& fit, bool is_rough) {
  const auto& [of_genes, of_fixed] = fit.coefficients;
  Matrix taken = of_genes;
  fit.margins = z.table(of_genes.cols());
  z.times({{{&fit.genes, &taken, &fit.margins}}}, is_rough ? 1 : 2);
  for (const Range rows : fit.margins.stretches())
    fit.margins.set(rows, fit.margins.get(rows) + fixed_margins(fixed_terms, rows, of_fixed));
  if (is_rough) return;
  Matrix left = of_genes - taken;
  SampleTable rest = fit.margins.alike();
  z.times({{{&fit.genes, &left, &rest}}}, 2);
  for (const Range rows : rest.stretches())
    fit.margins.set(rows, fit.margins.get(rows) + rest.get(rows));
}

}  // namespace

// A second digit takes four times the arithmetic. A tight tolerance needs it, and a small cohort
// does not notice it.
int digits_for(double samples, double genes, double classes, double tolerance) {
  constexpr double tight = 1e-5;
  constexpr double small_work = 1 << 19;
  return tolerance < tight || samples * genes * std::max(classes - 1, 1.0) < small_work ? 2 : 1;
}

Descents::Descents(const TrainingSet& training, const Standardisation& units,
                   const std::vector<Indices>& own_rows, double tolerance, StopToken stop)
    : z_(training.samples, units.features,
         digits_for(real(training.samples.comm.sum(training.samples.local_count())),
                    real(units.features.varying().size()), training.outcome.class_count(),
                    tolerance)),
      fixed_(units.fixed_terms(training)),
      tolerance_(tolerance),
      budget_(variance_factor(training) / (8 * curvature_constant(training))),
      penalty_factors_(to_vector(training.penalty_factors_of(units.features.varying()))),
      genes_(own_rows.size()) {
  Matrix marks = Matrix::Zero(z_.local_samples(), std::ssize(own_rows));
  const CentredGenes no_genes{};
  for (const Indices& rows : own_rows) {
    marks.col(count())(rows).setOnes();
    Vector weights = marks.col(count());
    if (training.samples.comm.sum(std::ssize(training.outcome.weights)) > 0)
      weights(rows) = sample_weights(training.subset(rows));
    const Family family = joint_family(training, units.response, weights);
    const double samples = real(z_.comm().sum(std::ssize(rows)));
    fits_.push_back(
        {.family = family,
         .null_terms = Matrix::Zero(fixed_.cols(), family.columns()),
         .genes = no_genes,
         .variances = {},
         .fixed_variance = variance_factor(training) * fixed_term_variance,
         .fixed_step = variance_factor(training) / (samples * curvature_constant(training)),
         .coefficients = {Matrix(0, family.columns()),
                          Matrix::Zero(fixed_.cols(), family.columns())}});
  }
  own_fixed_steps_ = each(fits_, &RidgeFit::fixed_step);
  fit_null_models(units, stop);
  all_genes_ = z_.centred(units.features.varying(), marks);
  move_to(std::vector(own_rows.size(), sequence(all_genes_[0].size())));
}

// The fits that advance together. A wider pass is no faster, and each search holds some twenty
// copies of its weights.
std::vector<std::span<RidgeFit>> Descents::batches() {
  const Index size = std::max<Index>(1, kernels::integer::widest_table / fits_[0].family.columns());
  std::vector<std::span<RidgeFit>> all;
  for (Index first = 0; first < solved().end; first += size)
    all.push_back(std::span(fits_).subspan(first, std::min(size, solved().end - first)));
  return all;
}

void Descents::fit_null_models(const Standardisation& units, StopToken stop) {
  for (RidgeFit& fit : fits_) {
    if (units.has_intercept) fit.null_terms.row(0) = fit.family.null_margins();
  }
  if (fixed_.cols() == (units.has_intercept && !units.has_offset ? 1 : 0)) return;
  for (const std::span<RidgeFit> batch : batches())
    converged_ = minimise_together(z_, fixed_, batch, 0, stop) && converged_;
  for (RidgeFit& fit : fits_) {
    fit.null_terms += fit.coefficients.of_fixed;
    fit.null_loss.reset();
    fit.margins = {};
    fit.coefficients.of_fixed.setZero();
  }
}

void Descents::move_to(const std::vector<Indices>& genes) {
  std::vector<const CentredGenes*> lists;
  shares_.clear();
  for (Index d = 0; d < count(); ++d) {
    Matrix& weights = fits_[d].coefficients.of_genes;
    const std::vector<std::int32_t> before = places_among(genes_[d], all_genes_[d].size());
    Matrix moved(std::ssize(genes[d]), weights.cols());
    for (Index k = 0; k < moved.cols(); ++k) {
      for (Index j = 0; j < moved.rows(); ++j)
        moved(j, k) = before[genes[d][j]] < 0 ? 0 : weights(before[genes[d][j]], k);
    }
    weights = std::move(moved);
    fits_[d].genes = all_genes_[d].keep(genes[d]);
    lists.push_back(&fits_[d].genes);
    shares_.emplace_back(Array::Ones(weights.rows()));
  }
  genes_ = genes;
  z_.hold(lists);
  for (const std::span<RidgeFit> batch : batches()) {
    std::vector<CentredGenes*> sharing;
    for (RidgeFit& fit : batch) sharing.push_back(&fit.genes);
    z_.share_passes(sharing, batch[0].family.columns());
  }
}

void Descents::solve(double level, StopToken stop) {
  set_variances(level);
  for (RidgeFit& fit : fits_) fit.margins = {};
  // No fold scores the last one's margins, so they need not wait in memory for the others'.
  const std::vector<std::span<RidgeFit>> all = batches();
  for (const std::span<RidgeFit> batch : all | std::views::reverse) {
    converged_ = minimise_together(z_, fixed_, batch, tolerance_, stop) && converged_;
    fits_.back().margins = {};
  }
  if (is_following_) fits_.back().coefficients = fits_[0].coefficients;
}

void Descents::set_variances(double level) {
  for (Index d = 0; d < count(); ++d) {
    const Array shares = shares_[d] / penalty_factors_(genes_[d]).array();
    set_variances(d, level * budget_ * std::sqrt(real(shares.size())) * shares / shares.sum());
  }
}

// With many samples, the genes' first steps are thousands of times the inverse of their curvature.
// Fixed terms that stepped by their own would hardly have moved when the search stops.
void Descents::set_variances(Index descent, Vector variances) {
  RidgeFit& fit = fits_[descent];
  fit.variances = std::move(variances);
  if (z_.samples() >= ample_samples && fit.variances.size() > 0)
    fit.fixed_step = own_fixed_steps_[descent] + fit.variances.mean();
}

Candidate Descents::refit(const Candidate& start, const Control& control) {
  control.stop.check(z_.comm());
  is_following_ = false;
  for (RidgeFit& fit : fits_) fit.margins = {};
  move_to(std::vector(count(), start.genes));
  RidgeFit& last = fits_.back();
  last.coefficients = start.coefficients;
  set_variances(count() - 1, start.variances);
  if (!restore(control.checkpoint, {count() - 1, count()})) {
    converged_ = minimise_together(z_, fixed_, {&last, 1}, tolerance_, control.stop) && converged_;
    last.margins = {};
    save(control.checkpoint, {count() - 1, count()});
  }
  control.progress.report(1);
  return candidates().back();
}

void Descents::save(const Checkpoint& checkpoint, Range descents) const {
  SavedState state{{"converged", {real(converged_)}}};
  for (Index d = descents.begin; d < descents.end; ++d) {
    state["genes" + std::to_string(d)] = to_list(fits_[d].coefficients.of_genes);
    state["fixed" + std::to_string(d)] = to_list(fits_[d].coefficients.of_fixed);
  }
  checkpoint.save(std::move(state));
}

bool Descents::restore(const Checkpoint& checkpoint, Range descents) {
  const SavedState* const saved = checkpoint.saved();
  if (saved == nullptr) return false;
  for (Index d = descents.begin; d < descents.end; ++d) {
    auto& [of_genes, of_fixed] = fits_[d].coefficients;
    of_genes.reshaped() = to_vector(saved->at("genes" + std::to_string(d)));
    of_fixed.reshaped() = to_vector(saved->at("fixed" + std::to_string(d)));
  }
  converged_ = saved->at("converged").at(0) != 0;
  return true;
}

void Descents::step_to(Index size, double level, const Control& control, Descents* stand_in) {
  control.stop.check(z_.comm());
  if (size < std::ssize(genes_[0])) {
    std::vector<Indices> survivors;
    for (const Candidate& last : candidates()) {
      const Vector strengths = last.strengths();
      survivors.push_back(z_.comm().from_root(pick(last.genes, best_of(entries(strengths), size))));
    }
    move_to(survivors);
    for (Index d = 0; d < count(); ++d) {
      // s^0.75 by square roots, which every processor rounds alike.
      const Array roots =
          fits_[d].coefficients.of_genes.rowwise().norm().array().max(least_strength).sqrt();
      shares_[d] = roots * roots.sqrt();
    }
  }
  set_variances(level);
  if (stand_in != nullptr) {
    adopt(std::vector(count(), stand_in->refit(candidates()[0], control)), /*is_rough=*/true);
  } else if (restore(control.checkpoint, solved())) {
    if (is_following_) fits_.back().coefficients = fits_[0].coefficients;
    adopt(candidates());
  } else {
    solve(level, control.stop);
    save(control.checkpoint, solved());
  }
  control.progress.report(1);
}

void Descents::restart() {
  for (RidgeFit& fit : fits_) {
    fit.coefficients.of_genes.setZero();
    fit.coefficients.of_fixed.setZero();
  }
}

void Descents::adopt(const std::vector<Candidate>& candidates, bool is_rough) {
  move_to(each(candidates, &Candidate::genes));
  for (Index d = 0; d < count(); ++d) fits_[d].coefficients = candidates[d].coefficients;
  for (const std::span<RidgeFit> batch : batches()) {
    for (RidgeFit& fit : batch) set_margins(z_, fixed_, fit, is_rough);
  }
}

std::vector<Candidate> Descents::candidates() const {
  std::vector<Candidate> present;
  for (Index d = 0; d < count(); ++d)
    present.push_back({genes_[d], fits_[d].coefficients, fits_[d].variances});
  return present;
}

}  // namespace cosift
