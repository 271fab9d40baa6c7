#include "engine/evaluate/cross_validation.h"

#include <algorithm>
#include <cmath>

#include "engine/base/ranking.h"

namespace cosift {
namespace {

struct WeightTotals {
  double folds = 0;
  double weight = 0;
  double std_size = 0;
};

std::vector<FeatureUse> feature_uses(const std::vector<const LinearModel*>& models) {
  std::map<Index, double> folds_with;
  std::map<Index, std::map<int, WeightTotals>> by_class;
  for (const LinearModel* model : models) {
    for (const Index feature : model->features()) ++folds_with[feature];
    for (const LogOdds& part : model->parts) {
      for (const Term& term : part.terms) {
        WeightTotals& totals = by_class[term.feature][part.target];
        ++totals.folds;
        totals.weight += term.weight;
        totals.std_size += std::abs(term.std_weight);
      }
    }
  }
  std::vector<FeatureUse> uses;
  std::vector<double> sizes;
  for (const auto& [feature, classes] : by_class) {
    const auto& [target, totals] = *std::ranges::max_element(
        classes, {}, [](const auto& entry) { return entry.second.folds; });
    uses.push_back({feature, folds_with[feature] / static_cast<double>(models.size()),
                    totals.weight / totals.folds, target});
    sizes.push_back(totals.std_size / totals.folds);
  }
  uses = pick(uses, best_first(sizes));
  std::ranges::stable_sort(uses, std::greater(), &FeatureUse::frequency);
  return uses;
}

}  // namespace

FoldOutcome run_fold(const TrainingSet& cohort, std::span<const int> fold_of, int fold,
                     const Setting& setting, const Progress& progress) {
  const Index count = cohort.samples.local_count();
  const Indices training = where(count, [&](Index i) { return fold_of[i] != fold; });
  const Indices held_out = where(count, [&](Index i) { return fold_of[i] == fold; });
  Fit fit = setting.fit(cohort.subset(training), progress);
  ClassTable table = log_probabilities(fit.model, cohort.samples.subset(held_out));
  table.values = cohort.samples.comm.gather(std::span(table.values));
  return {std::move(fit), std::move(table)};
}

ClassTable Repeat::out_of_fold() const {
  ClassTable table{folds.front().held_out.classes, {}};
  Indices next(folds.size());
  for (const int fold : fold_of) {
    const auto row = folds[fold].held_out.of(next[fold]++);
    table.values.insert(table.values.end(), row.begin(), row.end());
  }
  return table;
}

CvSummary summarise(std::span<const Repeat> repeats, std::span<const int> labels, Index features) {
  CvSummary summary;
  std::vector<const LinearModel*> models;
  std::vector<Indices> selections;
  double selected = 0;
  for (const Repeat& repeat : repeats) {
    summary.by_repeat.push_back(classification_metrics(repeat.out_of_fold(), labels));
    for (const auto& [name, value] : summary.by_repeat.back()) summary.metrics[name] += value;
    for (const FoldOutcome& fold : repeat.folds) {
      models.push_back(&fold.fit.model);
      selections.push_back(fold.fit.model.features());
      selected += static_cast<double>(selections.back().size());
      summary.converged = summary.converged && fold.fit.converged;
    }
  }
  for (auto& [name, value] : summary.metrics) value /= static_cast<double>(repeats.size());
  summary.metrics["selected"] = selected / static_cast<double>(models.size());
  if (const auto stability = selection_stability(selections, features)) {
    summary.metrics["stability"] = *stability;
  }
  summary.features = feature_uses(models);
  return summary;
}

}  // namespace cosift
