// A model as plain tables, from which a laboratory can compute its predictions.
#include <fmt/ranges.h>

#include <cmath>

#include "drivers/results/fit_tables.h"
#include "io/output/text_file.h"

namespace cosift {
namespace {

struct SignatureTerm {
  const std::string* name;
  const char* kind;
  double weight;
  Limits limits = {};
  double mean = NAN;
};

// With any calibration multiplied in. The intercept comes first.
std::vector<SignatureTerm> signature_of(const LinearPredictor& part, const StoredModel& stored,
                                        const Cohort& cohort) {
  static const std::string intercept = "(intercept)";
  const auto [slope, offset] = part.calibration;
  const std::vector<Limits> limits = stored.model.limits_by_column(std::ssize(stored.features));
  std::vector<SignatureTerm> terms{{&intercept, "intercept", slope * part.intercept + offset}};
  for (const Term& term : part.terms)
    terms.push_back({&stored.features[term.feature], "gene", slope * term.weight,
                     limits[term.feature], term.mean});
  for (std::size_t c = 0; c < part.covariate_weights.size(); ++c)
    terms.push_back({&cohort.covariate_names[c], "covariate", slope * part.covariate_weights[c]});
  return terms;
}

void write_baselines(Record& record, const LinearModel& model, const Cohort& cohort) {
  const bool has_strata = !model.by_stratum.empty();
  TsvWriter out(record.folder.file("baseline.tsv"),
                concatenated({"time", "survival", "cumulative_hazard"},
                             has_strata ? Names{"stratum"} : Names()));
  for (const auto& [stratum, baseline] :
       has_strata ? model.by_stratum : std::map<int, BaselineHazard>{{0, model.baseline}}) {
    for (Index k = -1; k < std::ssize(baseline.times); ++k) {
      if (k < 0 && !baseline.times.empty() && baseline.times[0] == 0) continue;
      const double hazard = k < 0 ? 0 : baseline.cumulative[k];
      out.add(k < 0 ? 0 : baseline.times[k]).add(std::exp(-hazard)).add(hazard);
      if (has_strata) out.add(cohort.stratum_name(stratum));
      out.end_row();
    }
  }
  out.finish();
}

void write_study_scales(Record& record, const StoredModel& stored) {
  TsvWriter out(record.folder.file("study_scales.tsv"), {"study", "feature", "mean", "scale"});
  for (const auto& [study, own] : stored.study_scales) {
    for (std::size_t j = 0; j < stored.features.size(); ++j)
      out.add(stored.sites.studies[study])
          .add(stored.features[j])
          .add(own.mean[j])
          .add(own.scale[j])
          .end_row();
  }
  out.finish();
}

Names formula_in_words(const StoredModel& stored, const Cohort& cohort) {
  const LinearModel& model = stored.model;
  Names lines;
  if (stored.transform != Transform::none)
    lines.push_back(fmt::format("Transform each value to {}.",
                                formula_of(stored.transform, stored.target_total)));
  if (!stored.study_scales.empty())
    lines.emplace_back(
        "Subtract the study's mean and divide by its scale, which study_scales.tsv has.");
  std::string sum;
  Names limits;
  for (const auto& [name, kind, weight, range, mean] :
       signature_of(model.parts[0], stored, cohort)) {
    sum += sum.empty()
               ? fmt::format("{:.5g}", weight)
               : fmt::format(" {} {:.5g} × {}", weight < 0 ? "−" : "+", std::abs(weight), *name);
    if (std::isfinite(range.low))
      limits.push_back(fmt::format("{} from {:.4g} to {:.4g}", *name, range.low, range.high));
  }
  if (!limits.empty())
    lines.push_back(fmt::format("Hold each gene within its limits: {}.", fmt::join(limits, "; ")));
  lines.push_back("score = " + sum);
  if (model.link == Link::identity) lines.emplace_back("The score is the predicted response.");
  if (model.outcome() == OutcomeKind::classes)
    lines.push_back(fmt::format("The probability of {} is 1 / (1 + exp(−score)).",
                                stored.classes[model.parts[0].target]));
  if (model.link == Link::log_hazard)
    lines.emplace_back(
        "The probability of outliving a time is S^exp(score), where S is the last survival of "
        "baseline.tsv up to that time.");
  if (!model.risk_cuts.empty())
    lines.push_back(
        fmt::format("The risk is low for a score below {:.4g}, and high for one above {:.4g}.",
                    model.risk_cuts[0], model.risk_cuts[1]));
  return lines;
}

}  // namespace

void write_signature(Record& record, const StoredModel& stored, const Cohort& cohort) {
  constexpr std::size_t longest_formula = 30;
  const LinearModel& model = stored.model;
  TsvWriter out(record.folder.file("signature.tsv"),
                {"feature", "class", "weight", "low", "high", "kind", "mean"});
  for (const LinearPredictor& part : model.parts) {
    const std::string target = cohort.class_name(part.target);
    for (const auto& [name, kind, weight, limits, mean] : signature_of(part, stored, cohort))
      out.add(*name)
          .add(target)
          .add(weight)
          .add(limits.low)
          .add(limits.high)
          .add(kind)
          .add(mean)
          .end_row();
  }
  out.finish();
  if (model.link == Link::log_hazard) write_baselines(record, model, cohort);
  if (!stored.study_scales.empty()) write_study_scales(record, stored);
  if (model.parts.size() > 1 || stored.features.empty() || stored.features.size() > longest_formula)
    return;
  for (const std::string& line : formula_in_words(stored, cohort))
    record.table("formula", {"text"}).add(line);
}

}  // namespace cosift
