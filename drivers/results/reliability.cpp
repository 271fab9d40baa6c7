#include "drivers/results/reliability.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "drivers/results/assessment.h"
#include "drivers/results/figure_text.h"
#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

Json interval_json(const Interval& interval) {
  return {{"estimate", interval.estimate}, {"low", interval.low}, {"high", interval.high}};
}

void draw_reliability(Record& record, const std::string& method, const Reliability& reliability) {
  for (const auto& [horizon, predicted, observed, samples] : reliability.bins) {
    record
        .table("survival_calibration",
               {"method", "horizon", "predicted", "observed", "low", "high", "samples"})
        .add(method, horizon, predicted, observed.estimate, observed.low, observed.high, samples);
  }
  const bool is_first = !record.tables.contains("decision_curve");
  for (const auto& [horizon, threshold, of_model, of_all] : reliability.benefits) {
    Table& table =
        record.table("decision_curve", {"method", "horizon", "threshold", "net_benefit"});
    table.add(method, horizon, threshold, of_model);
    if (is_first) table.add("treat all", horizon, threshold, of_all);
  }
}

void record_studies(Record& record, ResultEntry& entry, const ByStudy& by_study,
                    const Outcome& outcome) {
  const Names metrics = concatenated(metrics_for(outcome.kind), {"calibration_slope"});
  const bool has_events = outcome.kind == OutcomeKind::survival || outcome.class_count() == 2;
  const auto draw = [&](const std::string& name, double samples, double events,
                        const Interval& main, double i2, double p) {
    record
        .table("studies", {"method", "study", "samples", "events", "metric", "estimate", "low",
                           "high", "i2", "heterogeneity_p"})
        .add(entry.method, name, samples, has_events ? events : NAN, metrics[0], main.estimate,
             main.low, main.high, i2, p);
  };
  for (const StudyScores& study : by_study.studies) {
    draw(study.name, real(study.samples), real(study.events), study.main, NAN, NAN);
    std::vector<Cell> row{entry.method, study.name, real(study.samples),
                          has_events ? real(study.events) : NAN};
    for (const std::string& metric : metrics)
      row.emplace_back(study.metrics.contains(metric) ? study.metrics.at(metric) : NAN);
    record
        .table("study_metrics",
               concatenated(concatenated({"method", "study", "samples", "events"}, metrics),
                            {metrics[0] + "_low", metrics[0] + "_high"}))
        .add_row(concatenated(row, {study.main.low, study.main.high}));
  }
  if (!by_study.pooled) return;
  const auto [mean, i2, p] = *by_study.pooled;
  draw("(pooled)", NAN, NAN, mean, i2, p);
  Json& pooled = entry.details["pooled"] = interval_json(mean);
  pooled.update({{"metric", metrics[0]}, {"i2", i2}, {"heterogeneity_p", p}});
}

Interval signature_ratio(const CovariateEffect& effect, OutcomeKind outcome) {
  const EffectScale scale = EffectScale::of(outcome);
  return {scale(effect.weight), scale(effect.low), scale(effect.high)};
}

void record_effects(Record& record, ResultEntry& entry, const std::vector<CovariateEffect>& effects,
                    const Cohort& cohort) {
  if (effects.empty() || std::isnan(effects[0].weight)) return;
  const EffectScale scale = EffectScale::of(cohort.outcome.kind);
  Json& json = entry.details["signature"] =
      interval_json(signature_ratio(effects[0], cohort.outcome.kind));
  json.update({{"scale", scale.name}, {"p", effects[0].p}});
  const std::string target = cohort.class_name(cohort.outcome.positive);
  scale.add_row(record, {"(signature)", "", target, entry.method}, effects[0]);
  for (const auto& [c, reference] : listed_covariates(cohort))
    scale.add_row(record, {cohort.covariate_names[c], reference, target, entry.method},
                  effects[c + 1]);
}

// A fault must be both clear and large enough to matter: with many samples, any is clear.
Names calibration_faults(const Reliability& reliability, const Outcome& outcome) {
  constexpr double least_excess = 0.05;
  constexpr double least_stretch =
      0.2;  // On the scale of the scores, at one deviation from their mean.
  Names faults;
  for (const auto& [suffix, excess] : reliability.excess) {
    if (std::abs(excess.estimate) < least_excess || !(excess.low * excess.high > 0)) continue;
    const std::string what =
        outcome.kind == OutcomeKind::survival ? "survival to " + suffix.substr(1)
        : outcome.class_count() == 2          ? "the share of " + outcome.classes[outcome.positive]
                                              : "the share of right calls";
    faults.push_back(fmt::format("{} is predicted as {:.2f}, where {} is observed", what,
                                 reliability.metrics.at("expected" + suffix),
                                 with_bounds(reliability.intervals.at("observed" + suffix))));
  }
  if (!reliability.intervals.contains("calibration_slope")) return faults;
  const Interval slope = reliability.intervals.at("calibration_slope");
  const double spread = outcome.kind == OutcomeKind::continuous ? 1 : reliability.spread;
  if ((slope.low > 1 || slope.high < 1) && std::abs(slope.estimate - 1) * spread > least_stretch)
    faults.push_back(fmt::format("the calibration slope is {}, so they {}", with_bounds(slope),
                                 slope.low <= 0       ? "may carry no signal"
                                 : slope.estimate < 1 ? "are too extreme"
                                                      : "are too cautious"));
  return faults;
}

}  // namespace

void record_reliability(Record& record, ResultEntry& entry, const Assessment& assessment,
                        const Cohort& cohort) {
  const Reliability& reliability = assessment.reliability;
  entry.details["miscalibrated"] = !calibration_faults(reliability, cohort.outcome).empty();
  if (const auto p = reliability.proportional_hazards_p)
    entry.details["proportional_hazards_p"] = *p;
  draw_reliability(record, entry.method, reliability);
  record_studies(record, entry, assessment.by_study, cohort.outcome);
  record_effects(record, entry, assessment.effects, cohort);
}

void conclude_reliability(Record& record, const Assessment& assessment, const Cohort& cohort) {
  const OutcomeKind kind = cohort.outcome.kind;
  if (const auto table = record.tables.extract("study_metrics"))
    table.mapped().write_tsv(record.folder.file("studies.tsv"));
  if (record.tables.contains("covariates"))
    record.tables.at("covariates").write_tsv(record.folder.file("covariates.tsv"));
  if (const auto& pooled = assessment.by_study.pooled) {
    record.conclude(fmt::format(
        "Within each of the {} {}, and pooled over them, the {} is {}; I² = {:.0f}%.",
        assessment.by_study.studies.size(), cohort.outcome.studies.empty() ? "folds" : "studies",
        PrimaryMetric::of(kind).words, with_bounds(pooled->mean), 100 * pooled->i2));
  }
  if (!assessment.effects.empty() && !std::isnan(assessment.effects[0].weight)) {
    std::string scale = EffectScale::of(kind).name;
    std::ranges::replace(scale, '_', ' ');
    record.conclude(
        fmt::format("Beside the covariates, the genes' {} per standard deviation is {}.", scale,
                    with_bounds(signature_ratio(assessment.effects[0], kind))));
  }
  if (const Names faults = calibration_faults(assessment.reliability, cohort.outcome);
      !faults.empty()) {
    record.conclude(fmt::format("The {} are miscalibrated: {}.",
                                kind == OutcomeKind::continuous ? "predictions" : "probabilities",
                                fmt::join(faults, "; ")));
  }
  if (const auto p = assessment.reliability.proportional_hazards_p; p && *p < 0.05)
    record.conclude(fmt::format(
        "The risk's hazard ratio changes with time (p = {:.2g}), so judge it at each horizon.",
        *p));
}

}  // namespace cosift
