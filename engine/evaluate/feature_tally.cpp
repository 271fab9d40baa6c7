#include "engine/evaluate/feature_tally.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/base/ranking.h"

namespace cosift {
namespace {

std::vector<FeatureUse> by_frequency(const std::vector<FeatureUse>& uses) {
  std::vector<double> sizes = each(uses, &FeatureUse::mean_std_weight);
  for (double& size : sizes) size = std::abs(size);
  std::vector<FeatureUse> ordered = pick(uses, best_first(sizes));
  std::ranges::stable_sort(ordered, std::greater(), &FeatureUse::frequency);
  return ordered;
}

}  // namespace

void FeatureTally::add(const LinearModel& model) {
  ++models_;
  const Indices features = model.features();
  if (!features.empty() && features.back() >= std::ssize(models_with_))
    models_with_.resize(features.back() + 1);
  for (const Index feature : features) ++models_with_[feature];
  for (const LinearPredictor& part : model.parts) by_class_.try_emplace(part.target);
  for (auto& [target, totals] : by_class_) {
    totals.reserve(models_with_.size());  // Growing alone could double it.
    totals.resize(models_with_.size());
  }
  for (const LinearPredictor& part : model.parts) {
    std::vector<Totals>& by_feature = by_class_[part.target];
    std::vector<double> sizes;
    for (const Term& term : part.terms) {
      Totals& totals = by_feature[term.feature];
      ++totals.terms;
      totals.weight += term.weight;
      totals.std_weight += term.std_weight;
      sizes.push_back(std::abs(term.std_weight));
    }
    for (const Index k : first_of(best_first(sizes), leading_places))
      ++by_feature[part.terms[k].feature].leads;
  }
}

double FeatureTally::mean_selected() const {
  return std::reduce(models_with_.begin(), models_with_.end()) / models_;
}

std::optional<double> FeatureTally::stability(Index features) const {
  const double k = models_;
  const double p = real(features);
  if (k < 2) return std::nullopt;
  double size = 0;
  double variance = 0;
  for (const double count : models_with_) {
    size += count / k;
    variance += count * (k - count) / (k * (k - 1));
  }
  if (size == 0 || size == p) return std::nullopt;
  return 1 - variance / (size * (1 - size / p));
}

FeatureUse FeatureTally::use_of(Index feature, int target) const {
  const Totals& totals = by_class_.at(target)[feature];
  return {feature, totals.terms / models_,      totals.weight / totals.terms,
          target,  totals.std_weight / models_, totals.leads / models_};
}

std::vector<FeatureUse> FeatureTally::uses() const {
  std::vector<FeatureUse> found;
  for (Index j = 0; j < std::ssize(models_with_); ++j) {
    if (models_with_[j] == 0) continue;
    std::vector<FeatureUse::Pull> pulls;
    std::vector<double> sizes;
    for (const auto& [target, by_feature] : by_class_) {
      if (by_feature[j].terms == 0) continue;
      pulls.push_back({target, by_feature[j].std_weight < 0 ? -1 : 1});
      sizes.push_back(std::abs(by_feature[j].std_weight));
    }
    const Indices order = best_first(sizes);
    FeatureUse& use = found.emplace_back(use_of(j, pulls[order[0]].target));
    use.frequency = models_with_[j] / models_;
    for (std::size_t k = 0; k < std::min(order.size(), use.pulls.size()); ++k) {
      if (2 * sizes[order[k]] >= sizes[order[0]]) use.pulls[k] = pulls[order[k]];
    }
  }
  return by_frequency(found);
}

std::vector<FeatureUse> FeatureTally::leaders(Index most) const {
  std::vector<FeatureUse> leaders;
  for (const auto& [target, by_feature] : by_class_) {
    std::vector<FeatureUse> found;
    for (Index j = 0; j < std::ssize(by_feature); ++j) {
      if (by_feature[j].terms > 0) found.push_back(use_of(j, target));
    }
    leaders = concatenated(std::move(leaders), first_of(by_frequency(found), most));
  }
  return leaders;
}

}  // namespace cosift
