#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/evaluate/outcome_scores.h"
#include "engine/matrix/integer/integer_matrix.h"
#include "engine/models/ladder/inner_folds.h"
#include "engine/models/ladder/panels.h"
#include "engine/models/ladder/schedule.h"
#include "engine/models/parts.h"

// Ridge models on nested sets of genes, weighed by their held-out loss. See docs/ladder.md.

namespace cosift {
namespace {

constexpr double least_weight = 0.01;

// Collective. w ∝ π·exp(−L/2), without the least of them. The first rung's levels share half of the
// prior π, and the lower rungs the other half.
void weigh(const Communicator& comm, std::vector<Rung>& rungs) {
  const Index dense = std::ssize(first_levels);
  const Array losses = to_vector(each(rungs, &Rung::loss));
  Array weights = ((losses.minCoeff() - losses) / 2).exp();
  weights.head(dense) /= real(dense);
  weights.tail(weights.size() - dense) /= real(weights.size() - dense);
  weights = (weights < least_weight * weights.sum()).select(0, weights).eval();
  weights /= weights.sum();
  comm.broadcast(entries(weights));
  for (Index k = 0; k < weights.size(); ++k) rungs[k].weight = weights[k];
}

// w·a.
std::vector<double> factors_of(const std::vector<Rung>& rungs) {
  std::vector<double> factors = each(rungs, &Rung::weight);
  for (std::size_t k = 0; k < rungs.size(); ++k) factors[k] *= rungs[k].slope;
  return factors;
}

// Collective. From the weighted rungs' held-out risks, if they are of survival.
std::vector<double> risk_cuts_of(const TrainingSet& training, const std::vector<Rung>& rungs) {
  if (training.outcome.kind != OutcomeKind::survival) return {};
  Vector risks = Vector::Zero(rungs[0].held_out.samples());
  for (const Rung& rung : rungs) risks += rung.weight * to_vector(rung.held_out.values);
  return training.samples.comm.from_root(tertiles_of(to_list(risks)));
}

// A curve shows the first rung once: its best level, with the weight of all four.
std::vector<Rung> by_size(std::vector<Rung> rungs) {
  const std::span dense = std::span(rungs).first(first_levels.size());
  double weight = 0;
  for (const Rung& rung : dense) weight += rung.weight;
  std::iter_swap(dense.begin(), std::ranges::min_element(dense, {}, &Rung::loss));
  rungs[0].weight = weight;
  rungs.erase(rungs.begin() + 1, rungs.begin() + std::ssize(dense));
  return rungs;
}

// Collective. The last descent's null model plus a candidate, on the input's scale.
LinearModel model_of(const TrainingSet& training, const Standardisation& units,
                     const Descents& descents, const Candidate& candidate) {
  const Index last = descents.count() - 1;
  const auto& [weights, fixed] = candidate.coefficients;
  const CentredGenes genes = descents.all_genes(last).keep(candidate.genes);
  Matrix coefficients(weights.rows() + fixed.rows(), fixed.cols());
  coefficients.topRows(weights.rows()) = weights;
  coefficients.bottomRows(fixed.rows()) = descents.null_model(last) + fixed;
  if (units.has_intercept)
    coefficients.row(weights.rows()) -= genes.centres.transpose().lazyProduct(weights);
  LinearModel model{training.outcome.class_count(), {}, joint_link(training)};
  for (int k = 0; k < coefficients.cols(); ++k) {
    model.parts.push_back(units.on_input_scale(
        genes.columns, coefficients.col(k), Vector::Constant(genes.size(), NAN),
        training.outcome.class_count() == 2 ? training.outcome.positive : k));
  }
  for (const Index j : genes.columns)
    model.limits.push_back({j, descents.matrix().low()[j], descents.matrix().high()[j]});
  if (training.outcome.kind == OutcomeKind::survival) {
    const Family& family = descents.fit(last).family;
    const Vector risks = to_vector(margins_of(model, training.samples, training.covariates)[0]);
    set_baselines(model, training, family, risks - std::get<Cox>(family.likelihood()).offsets);
  }
  return model;
}

// Collective. η₀ + Σ factor·m over the last descent's solves. Its genes rank as in `order`, or else
// as that descent has them.
LadderFit result_of(const TrainingSet& training, const Standardisation& units,
                    const Descents& descents, const Solves& solves,
                    const std::vector<double>& factors, Ladder ladder, const Indices& order = {}) {
  const Index last = descents.count() - 1;
  const Candidate sum = combined(solves, last, factors);
  const Index genes = std::ssize(sum.genes);
  ladder.rung_of.resize(genes);
  for (const std::vector<Candidate>& solve : solves) {
    const Index size = std::ssize(solve[last].genes);
    std::fill_n(ladder.rung_of.begin(), std::min(size, genes), size);
  }
  return {{model_of(training, units, descents, sum), descents.converged(),
           pick(units.features.varying(),
                order.empty() ? strongest(solves, last, genes) : first_of(order, genes))},
          std::move(ladder)};
}

// Collective. A sample without weight must not shape the limits or the folds either.
TrainingSet without_weightless(const TrainingSet& set) {
  const Indices weighted =
      where(set.samples.local_count(), [&](Index i) { return set.outcome.weight_of(i) > 0; });
  return set.samples.comm.sum(std::ssize(weighted)) < 2 ? set : set.subset(weighted);
}

// Collective. With one class, the genes would be ranked by rounding alone.
bool has_one_class(const TrainingSet& training) {
  const Communicator& comm = training.samples.comm;
  const Index first =
      comm.min(Index{training.outcome.labels.empty() ? training.outcome.class_count()
                                                     : std::ranges::min(training.outcome.labels)});
  return training.outcome.class_count() > 0 &&
         comm.sum(std::ssize(training.outcome.labels) -
                  std::ranges::count(training.outcome.labels, first)) == 0;
}

// Collective. One on the training part of each fold, and the last on all samples.
Descents descents_for(const TrainingSet& training, const Standardisation& units,
                      const std::vector<Split>& splits, const Params& params, StopToken stop) {
  return {training, units,
          concatenated(each(splits, &Split::training), {sequence(training.samples.local_count())}),
          params.real("tolerance"), stop};
}

// Collective. These folds helped to choose the genes, and so flatter them. The slope may therefore
// fall below the one that the panel earned, but not rise above it.
Fit refit_panel(const TrainingSet& panel, const Params& params, Fit chosen, StopToken stop) {
  const TrainingSet training = without_weightless(panel);
  const Standardisation units = Standardisation::of(training);
  const std::vector<Split> splits = folds_to_run(training);
  Descents descents = descents_for(training, units, splits, params, stop);
  const HeldOutFolds held_out(training, units.response, splits, descents);
  descents.step_to(std::ssize(units.features.varying()), panel_level, {.stop = stop});
  const Rung rung = held_out.score(panel_level);
  const double earned =
      training.samples.comm.from_root(to_vector(chosen.column("ladder", "weight"))
                                          .dot(to_vector(chosen.column("ladder", "slope"))));
  const Candidate sum =
      combined({descents.candidates()}, descents.count() - 1, {std::min(earned, rung.slope)});
  chosen.model = model_of(training, units, descents, sum);
  if (sum.genes.empty() && chosen.tables.contains("features"))
    chosen.tables.at("features").values.clear();
  chosen.converged = chosen.converged && descents.converged();
  chosen.figures["gain_on_panel_totals"] = held_out.curve_of({rung}).gain;
  return chosen;
}

// Puts what the ladder learned into the fit's figures and tables.
Fit fit_and_describe(const TrainingSet& training, const Params& params, const PanelRequest& request,
                     const Control& control) {
  LadderFit fit = fit_ladder(training, params, request, control);
  const Ladder& ladder = fit.ladder;
  if (!ladder.found_signal()) fit.not_found = "signal";
  if (training.is_described) {
    NumberTable& features = fit.tables["features"] = {{"feature", "rung"}};
    for (std::size_t k = 0; k < fit.order.size(); ++k)
      features.add({real(fit.order[k]), real(ladder.rung_of[k])});
  }
  if (ladder.rungs.empty()) return fit;
  fit.figures = {{"gain", ladder.gain}, {"suggested_size", real(ladder.suggested_size)}};
  if (const auto sampled = std::ranges::find(ladder.rungs, true, &Rung::is_sampled);
      sampled != ladder.rungs.end())
    fit.figures["largest_sampled_rung"] = real(sampled->size);
  const Names names = training.is_described ? metrics_for(training.outcome.kind) : Names();
  NumberTable& curve = fit.tables["ladder"] = {
      concatenated(concatenated({"size", "loss", "slope", "weight"}, names), {"level"})};
  for (const Rung& rung : ladder.rungs) {
    const Metrics metrics = names.empty()
                                ? Metrics()
                                : scores_of(rung.held_out, ladder.held_out, ladder.fold_of).metrics;
    curve.add({real(rung.size), rung.loss, rung.slope, rung.weight});
    for (const std::string& name : names)
      curve.add({metrics.contains(name) ? metrics.at(name) : NAN});
    curve.add({rung.level});
  }
  return fit;
}

Names ladder_warnings(const Fit& fit, const Params& params, std::optional<Index> top,
                      const Cohort& cohort) {
  Names warnings;
  const Array sizes = to_vector(fit.column("ladder", "size"));
  const Array losses = to_vector(fit.column("ladder", "loss"));
  if (!fit.not_found.empty()) {
    warnings.push_back(fmt::format(
        "no signal was found: no panel lowered the held-out loss by 2 (the gain is {:.1f}), so any "
        "genes that are listed may be noise.",
        fit.figures.at("gain")));
  } else if (top && sizes.size() > 0 &&
             !(sizes <= real(*top) &&
               losses.minCoeff() + fit.figures.at("gain") - losses >= telling_loss)
                  .any()) {
    warnings.push_back(fmt::format(
        "no signal was found in panels of up to {}, though larger ones have one. Raise ⟦top⟧, or "
        "leave it out.",
        counted(*top, "gene")));
  }
  if (fit.not_found.empty() && fit.figures.contains("gain_on_panel_totals")) {
    const double loss = to_vector(fit.column("ladder", "weight")).dot(losses.matrix());
    if (2 * fit.figures.at("gain_on_panel_totals") <
        losses.minCoeff() + fit.figures.at("gain") - loss)
      warnings.emplace_back(
          "the panel's own totals cancel most of its signal, as happens when its genes rise and "
          "fall together. Add some steady, well expressed genes with ⟦include⟧.");
  }
  return concatenated(warnings, warnings_of_empty_parts(fit, params, top, cohort));
}

// Each descent keeps its candidates, about six times its first rung, and saves them too. The
// searches of up to 32 columns run at once. The root keeps held-out margins for every rung.
Memory ladder_memory(const Params& params, const Shape& shape) {
  double folds = std::ceil(real(ample_samples) / shape.samples);
  if (shape.groups > 0)
    folds = std::max(folds, std::ceil(inner_folds * ample_groups / shape.groups));
  folds = std::min(folds, real(inner_folds));
  const double descents = folds + 1;
  const double columns = descents * shape.parts;
  const double searching = std::min(columns, std::max(32.0, shape.parts));
  const double digits =
      digits_for(shape.samples, shape.genes, shape.parts, params.real("tolerance"));
  const bool is_single =
      digits == 1 && shape.samples * shape.parts >= real(LimitedMatrix::many_values);
  const bool is_sampled = folds == 1 && shape.parts > 1 && shape.samples >= very_many_samples;
  const double tables =
      std::max(searching, columns - shape.parts) + (digits == 1 ? 3.5 : 5.5) * searching;
  const double copies =
      is_sampled ? 1 + real(ranking_sample_size(static_cast<Index>(shape.samples))) / shape.samples
                 : 1;
  const double scored = std::min(shape.samples * folds / inner_folds,
                                 real(most_scored(static_cast<Index>(shape.parts))));
  return {
      .solving = 8 * shape.genes * (13 * columns + 19 * searching + 20 * descents + 30) +
                 shape.local_samples() * ((is_single ? 4 : 8) * tables + 8 * (6 * descents + 12)) +
                 8 * 3 * scored / shape.ranks * shape.parts,
      .copied = digits * copies *
                IntegerMatrix::bytes_for(shape.is_sparse, shape.local_samples(), shape.genes,
                                         shape.local_bytes()),
      .terms = shape.parts * shape.genes,
      .on_root = 8 * scored * std::max(shape.parts, 2.0) * (3 * std::log10(shape.genes) + 5),
      .streaming =
          IntegerMatrix::streaming_bytes(shape.is_sparse, shape.matrix_bytes / shape.samples)};
}

}  // namespace

LadderFit fit_ladder(const TrainingSet& given, const Params& params, const PanelRequest& request,
                     const Control& control) {
  const TrainingSet training = without_weightless(given);
  const Standardisation units =
      Standardisation::of(has_one_class(training) ? training.with_features({}) : training);
  const Index genes = std::ssize(units.features.varying());
  const Index most = std::min(request.top.value_or(genes), genes);
  const Index rung = params.integer("rung");
  const bool needs_panel = request.is_refitted || !request.included.empty();
  if (rung > 0 && needs_panel) {
    throw input_error(
        "⟦{}⟧ is for the panel of ⟦top⟧, which the parameter rung replaces. Leave rung out.",
        request.is_refitted ? "totals=panel" : "include");
  }
  const std::vector<Split> splits = rung > 0 ? std::vector<Split>() : folds_to_run(training);
  Descents descents = descents_for(training, units, splits, params, control.stop);
  if (rung > 0) {
    const Solves solves = descend_to(descents, std::min(rung, most), control);
    std::vector<double> factors(solves.size());
    factors.back() = 1;
    return result_of(training, units, descents, solves, factors, {});
  }

  const HeldOutFolds held_out(training, units.response, splits, descents);
  const std::optional<TrainingSet> sample = ranking_sample(training, splits);
  auto [solves, rungs] =
      sample ? descend_with_sample(descents, held_out, *sample, units, control.between(0, 0.9))
             : descend_and_score(descents, held_out, control);
  weigh(training.samples.comm, rungs);
  if (sample) refit_weighted(descents, solves, rungs, control.between(0.9, 1));
  const std::vector<double> factors = factors_of(rungs);
  const std::vector<double> cuts = risk_cuts_of(training, rungs);
  std::vector<Rung> curve = by_size(std::move(rungs));
  if (most == genes && (!needs_panel || genes == 0)) {
    LadderFit whole =
        result_of(training, units, descents, solves, factors, held_out.curve_of(curve));
    whole.model.risk_cuts = cuts;
    return whole;
  }

  const Indices varying = units.features.varying();
  const Indices included = where(
      genes, [&](Index k) { return std::ranges::binary_search(request.included, varying[k]); });
  const Panels panels =
      Panels::of(descents, held_out, solves, factors, most, included, control.stop);
  std::erase_if(curve, [&](const Rung& scored) { return scored.size <= most; });
  for (Rung& above : curve) above.weight = 0;
  LadderFit panel = result_of(training, units, descents, panels.solves, factors_of(panels.rungs),
                              held_out.curve_of(concatenated(curve, panels.rungs)), panels.order);
  panel.model.risk_cuts = risk_cuts_of(training, panels.rungs);
  return panel;
}

Method ladder_method() {
  return {
      .name = "ladder",
      .summary = "Ridge models on ever fewer genes, weighed by held-out loss; ⟦top⟧ gives a panel",
      .phrase =
          "cosift's adaptive ridge regression [Hoerl 1970] on nested sets of winsorised genes, a "
          "relative of recursive feature elimination [Guyon 2002]",
      .params = {{"rung", "0", IntegerRange{0, 2'000'000'000},
                  "Above 0, give the model of so many genes alone, with no weighing"},
                 {"tolerance", "0.001", RealRange{0, 1},
                  "A solve stops once its steps gain less than this share; 0 solves exactly"}},
      .run = fit_and_describe,
      .sources = {"[Hoerl 1970] Hoerl AE, Kennard RW. Technometrics 12:55-67.",
                  "[Guyon 2002] Guyon I, Weston J, Barnhill S, Vapnik V. Mach Learn 46:389-422."},
      .memory = ladder_memory,
      .warnings = ladder_warnings,
      .has_inner_folds = [](const Params& params) { return params.integer("rung") == 0; },
      .revision = [](const Cohort& /*cohort*/) { return 2; },
      .refit = refit_panel,
      .penalty_factors = Method::PenaltyFactors::positive};
}

}  // namespace cosift
