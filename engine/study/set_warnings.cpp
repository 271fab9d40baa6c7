#include "engine/study/set_warnings.h"

#include <fmt/format.h>

#include <algorithm>

namespace cosift {
namespace {

constexpr Index least_samples = 20;

// With a rare class or few events, a gene that few samples express can look sure by chance.
bool rests_on_few(const CredibleSet& set, Index samples) {
  return set.support < std::min(real(least_samples), real(samples) / 10);
}

// Nothing, unless the model has a part for each class.
std::string for_classes(const Indices& parts, const Cohort& cohort) {
  return cohort.classes.size() > 2 ? " for " + list_names(pick(cohort.classes, parts), 5) : "";
}

}  // namespace

Names cautions_for_sets(const Cohort& cohort) {
  Names warnings;
  const std::string samples = counted(cohort.samples, "sample");
  if (cohort.samples < least_samples)
    warnings.push_back(fmt::format("with only {}, a credible set may be chance.", samples));
  if (10 * std::ssize(cohort.covariates) > cohort.samples) {
    warnings.push_back(fmt::format(
        "with {} for {}, the credible sets are surer than they should be. Use fewer ⟦covariates⟧.",
        counted(std::ssize(cohort.covariates), "covariate term"), samples));
  }
  if (distinct(cohort.groups).size() < cohort.groups.size()) {
    warnings.emplace_back(
        "the credible sets take the samples of a group as independent, and so are too sure. Use "
        "one sample of each group.");
  }
  return warnings;
}

Names warnings_about_sets(const Fit& fit, const Setting& setting, const Cohort& cohort) {
  const Index effects = setting.params.integer("effects");
  Indices empty;
  Indices full;
  Indices frail;
  for (Index part = 0; part < std::ssize(fit.details); ++part) {
    const std::vector<CredibleSet> sets = fit.details[part].inclusion.value_or(Inclusion()).sets;
    if (sets.empty()) empty.push_back(part);
    if (std::ssize(sets) == effects) full.push_back(part);
    for (const CredibleSet& set : sets) {
      if (rests_on_few(set, cohort.samples)) frail.push_back(set.features[0]);
    }
  }
  Names warnings;
  if (!empty.empty()) {
    warnings.push_back(
        fmt::format("no credible set was found{}: no gene or group of correlated genes shows a "
                    "signal of its own.",
                    for_classes(empty, cohort)));
  }
  if (!full.empty()) {
    warnings.push_back(
        fmt::format("every effect gave a credible set{}, so there may be more signals. Try "
                    "⟦parameter⟧ effects={}.",
                    for_classes(full, cohort), 2 * effects));
  }
  if (!frail.empty()) {
    warnings.push_back(fmt::format(
        "the sets of {} rest on a few samples, and may be chance whatever their probability. Look "
        "at those samples, or drop rarely expressed genes with ⟦min-samples⟧ {}.",
        list_names(cohort.gene_names(distinct(frail)), 30), least_samples));
  }
  return warnings;
}

}  // namespace cosift
