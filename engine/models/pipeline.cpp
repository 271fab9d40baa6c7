#include "engine/models/pipeline.h"

#include <cmath>
#include <variant>
#include <vector>

#include "engine/models/calibration.h"
#include "engine/models/ridge_model.h"

namespace cosift {

namespace {

constexpr Index calibration_folds = 5;

Fit fit_uncalibrated(const TrainingSet& raw, const Setting& setting, const Recipe& recipe,
                     const Control& control) {
  control.stop.check(raw.samples.comm);
  const TrainingSet training = prepared(raw, recipe.preparation);
  const Method& method = *setting.method;
  if (const auto* classify = std::get_if<Classifier>(&method.run)) {
    Fit fit = (*classify)(training, setting.params, control);
    fit.order = fit.model.strongest_first();
    return fit;
  }
  if (const auto* fit_panel = std::get_if<PanelFitter>(&method.run))
    return (*fit_panel)(training, setting.params, recipe.top, control);
  const Ranking ranking = method.is_unsupervised()
                              ? rank_features(training.samples, setting, {}, training.seed, control)
                              : std::get<LabelledRanker>(method.run)(training);
  Fit fit =
      fit_ridge(training.with_features(first_of(ranking.order, recipe.top.value_or(default_top))),
                1, {.stop = control.stop});
  fit.order = first_of(ranking.order, std::ssize(fit.model.features()));
  fit.converged = fit.converged && ranking.converged;
  return fit;
}

void calibrate(LinearModel& model, const TrainingSet& training, const Setting& setting,
               const Recipe& recipe, const Control& control) {
  const std::vector<Split> splits = inner_splits(training, calibration_folds);
  std::vector<std::vector<double>> margins(model.parts.size(),
                                           std::vector<double>(training.labels.size()));
  for (Index fold = 0; fold < std::ssize(splits); ++fold) {
    const Split& split = splits[fold];
    const Fit inner = fit_uncalibrated(training.subset(split.training), setting, recipe,
                                       control.step(fold, std::ssize(splits)));
    const TrainingSet held_out = training.subset(split.held_out);
    for (std::size_t part = 0; part < margins.size(); ++part) {
      const std::vector<double> odds =
          inner.model.parts[part].of(held_out.samples, held_out.covariates);
      for (std::size_t i = 0; i < odds.size(); ++i) margins[part][split.held_out[i]] = odds[i];
    }
  }
  const std::vector<Calibration> joint = model.link == Link::softmax
                                             ? softmax_calibration(training, margins)
                                             : std::vector<Calibration>();
  for (std::size_t part = 0; part < margins.size(); ++part) {
    model.parts[part].calibration =
        !joint.empty() ? joint[part]
                       : platt_calibration(training, margins[part], model.parts[part].target);
  }
}

}  // namespace

Fit fit_model(const TrainingSet& training, const Setting& setting, const Recipe& recipe,
              const Control& control) {
  const double share = recipe.calibrate ? 1 / real(calibration_folds + 1) : 1;
  Fit fit = fit_uncalibrated(training, setting, recipe, control.between(0, share));
  if (recipe.calibrate)
    calibrate(fit.model, training, setting, recipe, control.between(share, 1).named("calibration"));
  if (!recipe.balance) return fit;
  for (LogOdds& part : fit.model.parts) {
    const auto [members, others] = class_and_rest(training, part.target);
    if (members == 0 || others == 0) continue;
    const double rivals =
        fit.model.link == Link::softmax ? (members + others) / training.classes : others;
    (recipe.calibrate ? part.calibration.offset : part.intercept) += std::log(rivals / members);
  }
  return fit;
}

Ranking rank_features(const Samples& samples, const Setting& setting,
                      const Preparation& preparation, std::uint64_t seed, const Control& control) {
  setting.method->require_sample_count(samples.comm.sum(samples.local_count()));
  control.stop.check(samples.comm);
  return std::get<UnlabelledRanker>(setting.method->run)(prepared(samples, preparation),
                                                         setting.params, seed, control);
}

}  // namespace cosift
