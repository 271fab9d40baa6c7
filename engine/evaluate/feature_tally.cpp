#include "engine/evaluate/feature_tally.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/base/ranking.h"

namespace cosift {
namespace {

std::vector<FeatureUse> by_frequency(const std::vector<FeatureUse>& uses,
                                     const std::vector<double>& sizes) {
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
    for (const Term& term : part.terms) {
      Totals& totals = by_feature[term.feature];
      ++totals.terms;
      totals.weight += term.weight;
      totals.std_size += std::abs(term.std_weight);
    }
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

std::vector<FeatureUse> FeatureTally::uses() const {
  std::vector<FeatureUse> found;
  std::vector<double> sizes;
  for (Index j = 0; j < std::ssize(models_with_); ++j) {
    if (models_with_[j] == 0) continue;
    const auto& [target, by_feature] = *std::ranges::max_element(
        by_class_, {}, [&](const auto& entry) { return entry.second[j].terms; });
    const Totals& totals = by_feature[j];
    found.push_back({j, models_with_[j] / models_, totals.weight / totals.terms, target});
    sizes.push_back(totals.std_size / totals.terms);
  }
  return by_frequency(found, sizes);
}

std::vector<FeatureUse> FeatureTally::leaders(Index most) const {
  std::vector<FeatureUse> leaders;
  for (const auto& [target, by_feature] : by_class_) {
    std::vector<FeatureUse> found;
    std::vector<double> sizes;
    for (Index j = 0; j < std::ssize(by_feature); ++j) {
      const Totals& totals = by_feature[j];
      if (totals.terms == 0) continue;
      found.push_back({j, totals.terms / models_, totals.weight / totals.terms, target});
      sizes.push_back(totals.std_size / totals.terms);
    }
    leaders = concatenated(std::move(leaders), first_of(by_frequency(found, sizes), most));
  }
  return leaders;
}

}  // namespace cosift
