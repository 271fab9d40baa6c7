// How a model's features are tied to those of a file.
#include "io/model_file.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/error.h"

namespace cosift {
namespace {

using Positions = std::unordered_map<std::string_view, Indices>;

Positions positions_of(const Names& names) {
  Positions places;
  for (Index j = 0; j < std::ssize(names); ++j) places[names[j]].push_back(j);
  return places;
}

// The very features that training used, if the file has them all.
Indices same_sources(const std::vector<const FeatureSource*>& sources, const Positions& by_id) {
  Indices found;
  for (const FeatureSource* source : sources) {
    const auto places = by_id.find(source->id);
    if (places == by_id.end() || std::ssize(places->second) != source->occurrences) return {};
    found.push_back(places->second[source->occurrence]);
  }
  return found;
}

}  // namespace

void StoredModel::adopt(LinearModel fitted, const GenePlan& plan, const Names& file_ids) {
  const Indices used = fitted.features();
  fitted.renumber(converted<Index>(places_among(used, std::ssize(plan.names))));
  model = std::move(fitted);
  features = pick(plan.names, used);
  transform = plan.loading.transform;
  impute = plan.loading.allow_missing;
  counted = pick(file_ids, plan.loading.counted);
  const Positions by_id = positions_of(file_ids);
  Index feature = 0;
  for (const Indices& parts : plan.sources_of(used)) {
    for (const Index j : parts) {
      const Indices& places = by_id.at(file_ids[j]);
      sources.push_back({feature, file_ids[j], positions_in(places, {j})[0], std::ssize(places)});
    }
    ++feature;
  }
}

GenePlan StoredModel::plan_for(const InputFile& file, const Names& mapped) const {
  const Names& ids = file.feature_names();
  const Positions by_id = positions_of(ids);
  const Positions by_name = mapped.empty() ? by_id : positions_of(mapped);
  std::vector<std::vector<const FeatureSource*>> sources_of(features.size());
  for (const FeatureSource& source : sources) sources_of[source.feature].push_back(&source);

  std::map<Index, Index> target_of;
  Names absent;
  for (Index k = 0; k < std::ssize(features); ++k) {
    Indices found = same_sources(sources_of[k], by_id);
    if (found.empty() && by_name.contains(features[k])) found = by_name.at(features[k]);
    if (found.empty()) absent.push_back(features[k]);
    if (found.size() > 1 && duplicates != Duplicates::mean && duplicates != Duplicates::sum) {
      throw input_error(
          "'{}' has more than one gene named '{}', which the model uses. Keep one, or add "
          "--duplicates mean or sum.",
          file.path(), features[k]);
    }
    for (const Index j : found) {
      if (target_of.emplace(j, k).second) continue;
      throw input_error("'{}' in '{}' stands for two of the model's genes. Check --feature-map.",
                        ids[j], file.path());
    }
  }
  if (!absent.empty()) {
    throw input_error(
        "'{}' lacks {} of the model's {}: {}. Genes are matched by name: add them, or fit on the "
        "genes that both files have.",
        file.path(), absent.size(), cosift::counted(std::ssize(features), "gene"),
        list_names(absent, 100));
  }
  GenePlan plan{
      features,
      {{}, {}, duplicates == Duplicates::mean, transform, {}, impute, /*always_wide=*/true}};
  for (const auto& [source, target] : target_of) {
    plan.loading.sources.push_back(source);
    plan.loading.targets.push_back(target);
  }
  if (transform != Transform::log_cpm) return plan;
  const std::unordered_set<std::string_view> in_total(counted.begin(), counted.end());
  plan.loading.counted = where(std::ssize(ids), [&](Index j) { return in_total.contains(ids[j]); });
  if (plan.loading.counted.empty()) {
    throw input_error(
        "'{}' has none of the IDs over which the model sums counts for log-cpm ({}). Name its "
        "genes as the training file did.",
        file.path(), list_names(counted, 3));
  }
  Names uncounted = counted;
  std::erase_if(uncounted, [&](const std::string& id) { return by_id.contains(id); });
  if (!uncounted.empty()) {
    plan.warnings.push_back(
        fmt::format("'{}' lacks {} of the {} that log-cpm's totals cover ({}), so its values come "
                    "out too high.",
                    file.path(), uncounted.size(), cosift::counted(std::ssize(counted), "gene"),
                    list_names(uncounted, 5)));
  }
  return plan;
}

}  // namespace cosift
