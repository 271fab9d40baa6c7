#include "engine/models/pipeline.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>
#include <vector>

#include "engine/cohort/panel_totals.h"
#include "engine/models/calibration.h"
#include "engine/models/ladder/inner_folds.h"
#include "engine/models/ridge_model.h"

namespace cosift {

namespace {

Indices used_among(Indices order, const LinearModel& model) {
  const Indices used = model.features();
  std::erase_if(order, [&](Index j) { return !std::ranges::binary_search(used, j); });
  return order;
}

Fit choose_and_fit(const TrainingSet& raw, const Setting& setting, const Recipe& recipe,
                   const Control& control) {
  control.stop.check(raw.samples.comm);
  const TrainingSet training = prepared(raw, recipe.preparation);
  const Method& method = *setting.method;
  if (const auto* classify = std::get_if<Classifier>(&method.run)) {
    Fit fit = (*classify)(training, setting.params, control);
    fit.order = fit.model.strongest_first();
    return fit;
  }
  const Indices included = recipe.preparation.included_among(training.samples.features);
  if (const auto* fit_panel = std::get_if<PanelFitter>(&method.run))
    return (*fit_panel)(training, setting.params, {recipe.top, included, recipe.panel_totals},
                        control);
  Ranking ranking = method.is_unsupervised()
                        ? rank_features(training.samples, setting, {}, training.seed, control)
                        : std::get<LabelledRanker>(method.run)(training);
  ranking.put_first(included);
  Fit fit =
      fit_ridge(training.with_features(first_of(ranking.order, recipe.top.value_or(default_top))),
                1, {.stop = control.stop});
  fit.order = used_among(ranking.order, fit.model);
  fit.converged = fit.converged && ranking.converged;
  return fit;
}

Fit fit_uncalibrated(const TrainingSet& raw, const Setting& setting, const Recipe& recipe,
                     const Control& control) {
  Fit fit = choose_and_fit(raw, setting, recipe, control);
  if (!recipe.panel_totals || fit.model.features().empty()) return fit;
  const double total = fit.model.panel_total = panel_total_for(raw.samples, fit.model.features());
  const TrainingSet panel = on_panel_of(fit.model, raw, recipe);
  if (const auto refit = setting.method->refit) {
    fit = refit(panel, setting.params, std::move(fit), control.stop);
  } else {
    Fit ridge = fit_ridge(panel, 1, {.stop = control.stop});
    fit.model = std::move(ridge.model);
    fit.converged = fit.converged && ridge.converged;
  }
  fit.order = used_among(fit.order, fit.model);
  fit.model.panel_total = fit.order.empty() ? 0 : total;
  return fit;
}

using Margins = std::vector<std::vector<double>>;

// Collective. By part, the margin that each sample gets from a model fitted without it.
Margins out_of_fold(const TrainingSet& training, const Setting& setting, const Recipe& recipe,
                    const Control& control) {
  const std::vector<Split> splits = inner_splits(training, recipe_folds);
  Margins margins(part_count(training), std::vector<double>(training.samples.local_count()));
  for (Index fold = 0; fold < std::ssize(splits); ++fold) {
    const Split& split = splits[fold];
    const Fit inner = fit_uncalibrated(training.subset(split.training), setting, recipe,
                                       control.step(fold, std::ssize(splits)));
    const TrainingSet held_out = training.subset(split.held_out);
    const Margins found = margins_of(inner.model, held_out.samples, held_out.covariates);
    for (std::size_t part = 0; part < margins.size(); ++part) {
      for (std::size_t i = 0; i < found[part].size(); ++i)
        margins[part][split.held_out[i]] = found[part][i];
    }
  }
  return margins;
}

// Collective. From held-out risks, since a model spreads its own training samples too widely.
std::vector<double> risk_cuts_by_inner_folds(const TrainingSet& training, const Setting& setting,
                                             const Recipe& recipe, const Control& control) {
  constexpr Index least_samples = 10;
  const Communicator& comm = training.samples.comm;
  if (comm.sum(training.samples.local_count()) < least_samples) return {};
  const std::vector<Split> splits = folds_to_run(training);
  std::vector<double> risks;
  for (Index fold = 0; fold < std::ssize(splits); ++fold) {
    const Fit inner = fit_uncalibrated(training.subset(splits[fold].training), setting, recipe,
                                       control.step(fold, std::ssize(splits)));
    const TrainingSet held_out = training.subset(splits[fold].held_out);
    risks = concatenated(std::move(risks),
                         margins_of(inner.model, held_out.samples, held_out.covariates)[0]);
  }
  return comm.from_root(tertiles_of(comm.gather(std::span(risks))));
}

void calibrate(LinearModel& model, const TrainingSet& training, const Margins& margins) {
  const std::vector<Calibration> joint = model.link == Link::softmax
                                             ? softmax_calibration(training, margins)
                                             : std::vector<Calibration>();
  for (std::size_t part = 0; part < margins.size(); ++part) {
    model.parts[part].calibration =
        !joint.empty() ? joint[part]
                       : platt_calibration(training, margins[part], model.parts[part].target);
  }
}

// Collective. What a class's log-odds would gain if all classes were equally common.
double balancing_shift(const TrainingSet& training, int target, Link link) {
  const auto [members, others] = class_and_rest(training, target);
  if (members == 0 || others == 0) return 0;
  const double rivals =
      link == Link::softmax ? (members + others) / training.outcome.class_count() : others;
  return std::log(rivals / members);
}

}  // namespace

Fit fit_model(const TrainingSet& training, const Setting& setting, const Recipe& recipe,
              const Control& control) {
  const bool cuts_risks = training.is_described && training.outcome.kind == OutcomeKind::survival;
  const bool fits_again =
      recipe.has_inner_folds() || (cuts_risks && !setting.method->fits_panels());
  const double share = fits_again ? 1 / real(recipe_folds + 1) : 1;
  Fit fit = fit_uncalibrated(training, setting, recipe, control.between(0, share));
  LinearModel& model = fit.model;
  if (cuts_risks && model.risk_cuts.empty()) {
    model.risk_cuts = risk_cuts_by_inner_folds(training, setting, recipe,
                                               control.between(share, 1).named("risk-groups"));
  }
  Margins margins;
  if (recipe.has_inner_folds())
    margins =
        out_of_fold(training, setting, recipe, control.between(share, 1).named("calibration"));
  if (recipe.calibrate) calibrate(model, training, margins);
  model.calling.least_probability = recipe.unassigned;
  model.calling.withholds_atypical = recipe.withholds_atypical;
  for (LinearPredictor& part : model.parts) {
    const auto [slope, offset] = part.calibration;
    const double shift = recipe.balance ? balancing_shift(training, part.target, model.link) : 0;
    (recipe.calibrate ? part.calibration.offset : part.intercept) += shift;
    if (!recipe.threshold) continue;
    model.calling.threshold = recipe.threshold->level;
    if (!recipe.threshold->is_learned()) continue;
    for (double& margin : margins[0]) margin = slope * margin + offset + shift;
    model.calling.threshold = learned_threshold(*recipe.threshold, training, margins[0]);
  }
  return fit;
}

TrainingSet on_panel_of(const LinearModel& model, TrainingSet training, const Recipe& recipe) {
  const Communicator comm = training.samples.comm;
  const Indices panel = comm.from_root(model.features());
  training.samples = by_panel_totals(training.samples, panel, comm.from_root(model.panel_total));
  return prepared(std::move(training), {.impute = recipe.preparation.impute});
}

LinearModel without_adjustments(LinearModel model, const TrainingSet& training,
                                const Recipe& recipe) {
  const Link link = training.samples.comm.from_root(model.link);
  model.parts.resize(part_count(training));
  for (LinearPredictor& part : model.parts) {
    part.calibration = {};
    if (recipe.balance && !recipe.calibrate)
      part.intercept -=
          balancing_shift(training, training.samples.comm.from_root(part.target), link);
  }
  return model;
}

Ranking rank_features(const Samples& samples, const Setting& setting,
                      const Preparation& preparation, std::uint64_t seed, const Control& control) {
  setting.method->require_sample_count(samples.comm.sum(samples.local_count()));
  control.stop.check(samples.comm);
  return std::get<UnlabelledRanker>(setting.method->run)(prepared(samples, preparation),
                                                         setting.params, seed, control);
}

}  // namespace cosift
