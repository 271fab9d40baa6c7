#include "drivers/results/cv_verdict.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "drivers/results/assessment.h"
#include "drivers/results/figure_text.h"

namespace cosift {
namespace {

constexpr double accepted_p = 0.05;

const std::string& name_of(const ValidatedMethod& method) {
  return method.setting.method->name;
}

bool has_genes(const ValidatedMethod& method) {
  return method.setting.method != covariates_alone().method;
}

double score_of(const ValidatedMethod& method, const std::string& metric) {
  return method.validation.assessment.metrics.at(metric);
}

std::string on_lead(const CvResult& result, const PrimaryMetric& primary,
                    const MethodLabels& labels) {
  Names clear;
  Names unclear;
  Names tied;
  for (const ValidatedMethod& method : result.methods) {
    if (!method.deficit) continue;
    const std::string name = labels(name_of(method));
    if (method.deficit->estimate <= tied_scores) {
      tied.push_back(name);
      continue;
    }
    const auto [lead, range] = IntervalText::of(*method.deficit);
    (method.deficit->low > 0 ? clear : unclear)
        .push_back(
            fmt::format("{} ({}{}{})", name, lead, range.empty() ? "" : ", 95% interval ", range));
  }
  if (clear.empty() && unclear.empty() && tied.empty()) return "";
  std::string text =
      fmt::format(" That is the best {} of the {} methods{}.", primary.words, result.methods.size(),
                  tied.empty() ? "" : ", in a tie with " + list_names(tied));
  if (!clear.empty()) text += fmt::format(" Its lead is clear over {}.", list_names(clear));
  if (!unclear.empty()) text += fmt::format(" Its lead is not clear over {}.", list_names(unclear));
  return text;
}

// Of those with genes. It is null only if none has the metric.
const ValidatedMethod* best_with_genes(const CvResult& result, const std::string& metric) {
  const ValidatedMethod* best = nullptr;
  for (const ValidatedMethod& method : result.methods) {
    if (!has_genes(method) || !method.validation.assessment.metrics.contains(metric)) continue;
    if (best == nullptr || score_of(method, metric) > score_of(*best, metric) + tied_scores)
      best = &method;
  }
  return best;
}

// The p of the best score against each shuffle's best. All methods get the same shuffles.
std::optional<double> p_of_the_best(const CvResult& result, const std::string& metric, double best,
                                    Index shuffles) {
  std::vector<bool> as_good(shuffles);
  for (const ValidatedMethod& method : result.methods) {
    if (!has_genes(method)) continue;
    if (!method.permutations || !method.permutations->null.contains(metric)) return std::nullopt;
    const std::vector<double>& null = method.permutations->null.at(metric);
    if (std::ssize(null) != shuffles) return std::nullopt;
    for (Index k = 0; k < shuffles; ++k) as_good[k] = as_good[k] || null[k] >= best - tied_scores;
  }
  return real(std::ranges::count(as_good, true) + 1) / real(shuffles + 1);
}

// What the permutations may show, in each form that a verdict needs.
struct Claim {
  const char* shown;
  const char* not_shown;
  const char* as_clause;
};

constexpr Claim beats_chance{"It beats chance", "It does not clearly beat chance",
                             "it beats chance"};
constexpr Claim genes_add{"The genes add to the covariates",
                          "The genes do not clearly add to the covariates",
                          "the genes add to the covariates"};

std::string on_permutations(const Claim& claim, bool leads, double own, double p, Index shuffles) {
  const double least = 1 / real(shuffles + 1);
  std::string finding = claim.not_shown;
  if (leads && p <= accepted_p) {
    finding = claim.shown;
  } else if (leads && p <= least) {
    finding = fmt::format("No shuffle did as well, but there were too few to show that {}",
                          claim.as_clause);
  }
  return fmt::format(
      " {}: p = {:.2g}{}{}. With {}, p cannot go below 1/{} = {:.2g}.", finding, own,
      p > own ? fmt::format(", or {:.2g} allowing for the choice of the best method", p) : "",
      !leads && p <= accepted_p ? ", but the covariates alone score as well" : "",
      counted(shuffles, "permutation"), shuffles + 1, least);
}

std::string on_chance(const CvSpec& spec, const CvResult& result, const PrimaryMetric& primary) {
  const std::string& metric = primary.metric;
  const ValidatedMethod* best = best_with_genes(result, metric);
  if (best == nullptr) return "";
  const ValidatedMethod& last = result.methods.back();
  const bool is_adjusted = !has_genes(last);
  const Interval gain = last.deficit.value_or(Interval{0, 0, 0});
  if (best->permutations && best->permutations->p.contains(metric)) {
    const double own = best->permutations->p.at(metric);
    return on_permutations(
        is_adjusted ? genes_add : beats_chance, !is_adjusted || gain.estimate > tied_scores, own,
        p_of_the_best(result, metric, score_of(*best, metric), spec.permutations).value_or(own),
        spec.permutations);
  }
  const Intervals& intervals = best->validation.assessment.intervals;
  if (!intervals.contains(metric) || !intervals.at(metric).has_bounds()) return "";
  if (is_adjusted) {
    return gain.low > tied_scores
               ? " The genes appear to add to the covariates; ⟦permutations⟧ tests that."
               : fmt::format(" {}.", genes_add.not_shown);
  }
  return intervals.at(metric).low > primary.chance
             ? fmt::format(
                   " It appears to beat chance, as the {}'s interval lies above {}; "
                   "⟦permutations⟧ tests that.",
                   primary.words, primary.chance)
             : fmt::format(" {}, which gives {}.", beats_chance.not_shown, primary.chance);
}

// With nearly all genes kept, or very many, being chosen says little.
std::string on_kept_genes(const std::string& who, std::vector<FeatureUse> kept,
                          const Cohort& cohort) {
  std::ranges::stable_sort(kept, {},
                           [](const FeatureUse& use) { return -std::abs(use.mean_std_weight); });
  return fmt::format(
      " In at least half of the folds {} kept {} {}, with the largest weights on {}.", who,
      std::ssize(kept) == cohort.genes ? "all" : fmt::format("{} of the", kept.size()),
      counted(cohort.genes, "gene"),
      list_names(cohort.gene_names(each(first_of(kept, 5), &FeatureUse::feature))));
}

// What a ladder's inner folds say of other sizes than the one that was scored.
std::string on_size(const CvSpec& spec, const ValidatedMethod& method, bool is_long) {
  if (!method.figures.contains("suggested_size")) return "";
  if (!spec.recipe.top) return is_long ? " ⟦top⟧ gives a short list." : "";
  const Index suggested = std::lround(method.figures.at("suggested_size"));
  if (suggested <= *spec.recipe.top) return "";
  return fmt::format(
      " Within at least half of the folds a larger model did better than a panel of up to {}; "
      "⟦top={}⟧ scores the size that they suggest.",
      *spec.recipe.top, suggested);
}

std::string on_genes(const CvSpec& spec, const CvResult& result, const Cohort& cohort) {
  constexpr Index longest_choice = 100;
  const ValidatedMethod& method = shown_method(result, cohort);
  const std::string who = result.methods.size() > 1 ? name_of(method) : "it";
  std::vector<FeatureUse> kept = method.validation.features;
  std::erase_if(kept, [](const FeatureUse& use) { return use.frequency < 0.5; });
  const bool is_long =
      std::ssize(kept) > longest_choice || 10 * std::ssize(kept) >= 9 * cohort.genes;
  return (is_long
              ? on_kept_genes(who, kept, cohort)
              : fmt::format(" Genes that {} chose in at least half of the folds: {}.", who,
                            list_names(cohort.gene_names(each(kept, &FeatureUse::feature)), 5))) +
         on_size(spec, method, is_long);
}

}  // namespace

const ValidatedMethod& shown_method(const CvResult& result, const Cohort& cohort) {
  const ValidatedMethod* best = best_with_genes(result, metrics_for(cohort.outcome.kind)[0]);
  return best != nullptr ? *best : result.methods.front();
}

std::string verdict_on(const CvSpec& spec, const CvResult& result, const Cohort& cohort,
                       const MethodLabels& labels) {
  const ValidatedMethod& best = result.methods[result.best];
  const PrimaryMetric primary = PrimaryMetric::of(cohort.outcome.kind);
  const std::string name = labels(name_of(best));
  return fmt::format("On held-out samples {}{} had {}.{}{}{}",
                     name == name_of(best) ? "" : "the model of ", name,
                     describe(best.validation.assessment), on_lead(result, primary, labels),
                     on_chance(spec, result, primary), on_genes(spec, result, cohort));
}

}  // namespace cosift
