// How a model's features are tied to those of a file.
#include "io/model/model_file.h"
#include "io/text/shell_word.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "engine/models/rescaling.h"
#include "io/names/gene_lists.h"
#include "io/names/gene_names.h"

namespace cosift {
namespace {

using Positions = std::unordered_map<std::string_view, Indices>;

Positions positions_of(const Names& names) {
  Positions places;
  for (Index j = 0; j < std::ssize(names); ++j) places[names[j]].push_back(j);
  return places;
}

// A file's features by their IDs, and by the names that a map gives them. Those that are not to be
// used have neither.
class FeatureLookup {
 public:
  FeatureLookup(const StoredModel& stored, Names ids, Names names)
      : stored_(stored),
        ids_(std::move(ids)),
        names_(std::move(names)),
        by_id_(positions_of(ids_)),
        by_name_(positions_of(names_)),
        id_match_(concatenated(each(stored.sources, &FeatureSource::id), stored.counted), ids_),
        name_match_(names_ == ids_ && is_named_by_ids(stored) ? id_match_
                                                              : GeneMatch(stored.features, names_)),
        sources_of_(stored.features.size()) {
    for (const FeatureSource& source : stored.sources)
      sources_of_[source.feature].push_back(source);
  }
  FeatureLookup(const FeatureLookup&) = delete;
  FeatureLookup& operator=(const FeatureLookup&) = delete;

  // The very features that training used if the file has them all, and otherwise those of the
  // same name. Any exact spelling goes before a loose one.
  Indices find(Index feature) {
    const std::string& name = stored_.features[feature];
    const Names ids = each(sources_of_[feature], &FeatureSource::id);
    const auto is_exact = [&](const std::string& id) { return id_match_.of(id) == id; };
    Indices same = same_sources(sources_of_[feature]);
    if (!same.empty() && (std::ranges::all_of(ids, is_exact) || name_match_.of(name) != name)) {
      used_ids_.insert(used_ids_.end(), ids.begin(), ids.end());
      return same;
    }
    used_names_.push_back(name);
    return name_match_.has(name) ? by_name_.at(name_match_.of(name)) : Indices();
  }

  void report(GenePlan& plan, const std::string& file) const {
    const std::string sides = fmt::format("the model to '{}'", file);
    id_match_.report(used_ids_, sides, plan.notes, plan.warnings);
    name_match_.report(used_names_, sides, plan.notes, plan.warnings);
  }

  Indices named_exactly(const std::string& name) const {
    return !name.empty() && by_name_.contains(name) ? by_name_.at(name) : Indices();
  }

  std::string doubts(const Names& absent) const { return name_match_.doubts(absent); }

 private:
  static bool is_named_by_ids(const StoredModel& stored) {
    return distinct(each(stored.sources, &FeatureSource::id)) == distinct(stored.features);
  }

  Indices same_sources(const std::vector<FeatureSource>& sources) const {
    Indices found;
    for (const FeatureSource& source : sources) {
      if (!id_match_.has(source.id)) return {};
      const Indices& places = by_id_.at(id_match_.of(source.id));
      if (std::ssize(places) != source.occurrences) return {};
      found.push_back(places[source.occurrence]);
    }
    return found;
  }

  const StoredModel& stored_;
  Names ids_;
  Names names_;
  Positions by_id_;
  Positions by_name_;
  GeneMatch id_match_;
  GeneMatch name_match_;
  std::vector<std::vector<FeatureSource>> sources_of_;
  Names used_ids_;
  Names used_names_;
};

Names only_at(const Names& names, const Indices& kept) {
  Names some(names.size());
  for (const Index j : kept) some[j] = names[j];
  return some;
}

// Empty unless one of the file's gene annotations has most of them.
std::string column_hint(const InputFile& file, const Names& absent) {
  for (const Annotation& column : file.source().feature_columns) {
    if (2 * GeneMatch(absent, column.values()).count() > std::ssize(absent))
      return fmt::format(" Its column '{}' has such names: try ⟦feature-column={}⟧.", column.name,
                         shell_word(column.name));
  }
  return "";
}

[[noreturn]] void refuse_absent(const InputFile& file, const Names& absent, Index total,
                                const std::string& doubts) {
  throw input_error(
      "'{}' lacks {} of the model's {}: {}.{}{} Genes are matched by name{}", file.path(),
      absent.size(), counted(total, "gene"), list_names(absent, 100), doubts,
      column_hint(file, absent),
      std::ssize(absent) < total
          ? ": fit with ⟦shared-with⟧ on the genes that both files have, or add "
            "⟦missing-genes=mean⟧."
          : fmt::format(", and its own are such as {}. Rename them with ⟦feature-map⟧, or fit with "
                        "⟦shared-with⟧ on the genes that both files have.",
                        list_names(first_of(file.feature_names(), 3))));
}

// The totals cover the genes that they covered in training, under their IDs or their names.
// Returns the positions of those that the file lacks.
Indices choose_counted(GenePlan& plan, const Names& in_training, const InputFile& file,
                       const Names& names) {
  const Names& ids = file.feature_names();
  GeneMatch match(in_training, ids);
  const Names* matched = &ids;
  if (names != ids) {
    if (GeneMatch mapped(in_training, names); mapped.count() > match.count()) {
      match = std::move(mapped);
      matched = &names;
    }
  }
  std::unordered_set<std::string_view> in_total;
  Indices uncounted;
  for (Index k = 0; k < std::ssize(in_training); ++k) {
    if (match.has(in_training[k]) || in_training[k].empty()) {
      in_total.insert(match.of(in_training[k]));
    } else {
      uncounted.push_back(k);
    }
  }
  if (match.count() == 0) {
    throw input_error(
        "'{}' has none of the IDs over which the model sums counts ({}). Name its "
        "genes as the training file did.",
        file.path(), list_names(in_training, 3));
  }
  plan.loading.counted =
      where(std::ssize(ids), [&](Index j) { return in_total.contains((*matched)[j]); });
  return uncounted;
}

double sum_of(const std::vector<double>& shares) {
  return std::accumulate(shares.begin(), shares.end(), 0.0);
}

// A total over a few genes says nothing of a sample's depth. One over most of the counts does, once
// it is scaled to their part of the target.
void allow_for_uncounted(GenePlan& plan, const StoredModel& stored, const Indices& uncounted,
                         const InputFile& file) {
  const Names lacking = pick(stored.counted, uncounted);
  const bool knows_shares = sum_of(stored.count_shares) > 0;
  const double lost =
      knows_shares ? sum_of(pick(stored.count_shares, uncounted)) / sum_of(stored.count_shares)
                   : real(lacking.size()) / real(stored.counted.size());
  const std::string cause = fmt::format(
      "'{}' lacks {} of the {} that the samples' totals cover ({}){}", file.path(), lacking.size(),
      counted(std::ssize(stored.counted), "gene"), list_names(lacking, 5),
      knows_shares ? fmt::format(", which held {:.3g}% of the training counts", 100 * lost) : "");
  // Most genes hold few counts, so their number must be far lower to mean as much.
  if (lost >= (knows_shares ? 0.5 : 0.8)) {
    throw input_error(
        "{}, so its predictions would be wrong.{} Give all the measured genes, or fit the model "
        "again "
        "with ⟦shared-with⟧ this file.{}",
        cause, column_hint(file, lacking),
        stored.has_panel_totals
            ? ""
            : " For an assay that measures only a panel, fit with ⟦top⟧ and ⟦totals=panel⟧.");
  }
  if (knows_shares) plan.loading.target_total *= 1 - lost;
  plan.warnings.push_back(cause + (knows_shares ? ". The totals allow for that share."
                                                : ", so its values come out too high."));
}

void plan_totals(GenePlan& plan, const StoredModel& stored, const InputFile& file,
                 const Names& names) {
  Indices uncounted;
  if (stored.has_panel_totals) {
    plan.loading.counted = plan.loading.sources;
    uncounted = where(std::ssize(stored.sources), [&](Index k) {
      return std::ranges::binary_search(plan.absent, stored.sources[k].feature);
    });
  } else {
    uncounted = choose_counted(plan, stored.counted, file, names);
  }
  if (!uncounted.empty()) allow_for_uncounted(plan, stored, uncounted, file);
}

// Files of counts seldom have the same genes, as each drops those that it saw too little of.
bool can_spare(const StoredModel& stored, const Indices& absent) {
  double lead = 0;
  for (const TrainedGene& gene : trained_genes(stored.model))
    lead += std::ranges::binary_search(absent, gene.feature) ? -gene.influence : gene.influence;
  return !stored.count_shares.empty() && lead > 0;
}

// Adds the profile's other genes to the features that are read, as far as the file has them.
TrainingProfile profile_on_columns(const StoredModel& stored, const GenePlan& plan,
                                   const FeatureLookup& lookup, std::map<Index, Index>& target_of) {
  const Index features = std::ssize(stored.features);
  const bool merges = stored.duplicates == Duplicates::mean || stored.duplicates == Duplicates::sum;
  TrainingProfile profile = stored.profile;
  Index next_column = std::ssize(plan.names);
  for (ReferenceGene& gene : profile.genes) {
    const Index feature = std::exchange(gene.column, ReferenceGene::absent);
    if (feature < features) {
      if (!std::ranges::binary_search(plan.absent, feature))
        gene.column = feature - positions_in(plan.absent, {feature})[0];
      continue;
    }
    const Indices found = lookup.named_exactly(stored.other_genes[feature - features]);
    if (found.empty() || (found.size() > 1 && !merges) ||
        std::ranges::any_of(found, [&](Index j) { return target_of.contains(j); }))
      continue;
    gene.column = next_column++;
    for (const Index j : found) target_of[j] = gene.column;
  }
  return profile;
}

}  // namespace

void StoredModel::adopt(LinearModel fitted, TrainingProfile measured, const GenePlan& plan,
                        const Names& file_ids) {
  const Indices used = fitted.features();
  for (auto& [study, scale] : study_scales) scale = scale.keep(used);
  const auto renumbered = converted<Index>(places_among(used, std::ssize(plan.names)));
  fitted.renumber(renumbered);
  profile = std::move(measured);
  for (ReferenceGene& gene : profile.genes) {
    const Index place = renumbered[gene.column];
    if (place < 0) other_genes.push_back(plan.names[gene.column]);
    gene.column = place < 0 ? std::ssize(used) + std::ssize(other_genes) - 1 : place;
  }
  model = std::move(fitted);
  features = pick(plan.names, used);
  columns = std::ssize(file_ids);
  transform = plan.loading.transform;
  target_total = plan.loading.target_total;
  impute = plan.loading.allow_missing;
  counted = pick(file_ids, plan.loading.counted);
  count_shares = plan.count_shares;
  const Positions by_id = positions_of(file_ids);
  Index feature = 0;
  for (const Indices& parts : plan.sources_of(used)) {
    for (const Index j : parts) {
      const Indices& places = by_id.at(file_ids[j]);
      sources.push_back({feature, file_ids[j], positions_in(places, {j})[0], std::ssize(places)});
    }
    ++feature;
  }
  if (model.panel_total == 0) return;
  // From here on, loading does the scaling.
  has_panel_totals = true;
  target_total = std::exchange(model.panel_total, 0);
  counted = each(sources, &FeatureSource::id);
  count_shares.clear();
  for (const Indices& parts : plan.sources_of(used)) {
    for (const Index k : positions_in(plan.loading.counted, parts))
      count_shares.push_back(plan.count_shares[k] /
                             (plan.loading.average ? real(parts.size()) : 1));
  }
}

Names StoredModel::needed_columns() const {
  Names needed;
  for (const CovariateTerm& term : covariates) {
    if (term.role != CovariateTerm::Role::study) needed.push_back(term.column);
  }
  if (!sites.strata_column.empty()) needed.push_back(sites.strata_column);
  return distinct(needed);
}

StudyScales StoredModel::scales_without(const Indices& absent) const {
  StudyScales scales;
  for (const auto& [study, scale] : study_scales)
    scales[study] = scale.keep(where(
        std::ssize(features), [&](Index j) { return !std::ranges::binary_search(absent, j); }));
  return scales;
}

ModelPlan StoredModel::plan_for(const InputFile& file, const GeneOptions& options,
                                bool may_lack) const {
  const Names& ids = file.feature_names();
  const Subset usable = features_where(file, options.conditions);
  ModelPlan plan{{.names = {},
                  .loading = {{},
                              {},
                              duplicates == Duplicates::mean,
                              transform,
                              {},
                              impute,
                              /*always_wide=*/true,
                              target_total},
                  .notes = usable.notes,
                  .warnings = usable.warnings}};
  const ListedGenes named = options.feature_map.empty()
                                ? ListedGenes{ids}
                                : mapped_names(ids, options.feature_map, file.path());
  plan.tell(named.notes, named.warnings);
  const Names& names = named.names;
  FeatureLookup lookup(*this, only_at(ids, usable.kept), only_at(names, usable.kept));
  std::map<Index, Index> target_of;
  for (Index k = 0; k < std::ssize(features); ++k) {
    const Indices found = lookup.find(k);
    if (found.size() > 1 && duplicates != Duplicates::mean && duplicates != Duplicates::sum) {
      throw input_error(
          "'{}' has more than one gene named '{}', which the model uses. Keep one, or add "
          "⟦duplicates=mean⟧ or sum.",
          file.path(), features[k]);
    }
    for (const Index j : found) {
      if (target_of.emplace(j, std::ssize(plan.names)).second) continue;
      throw input_error("'{}' in '{}' stands for two of the model's genes. Check ⟦feature-map⟧.",
                        ids[j], file.path());
    }
    found.empty() ? plan.absent.push_back(k) : plan.names.push_back(features[k]);
  }
  const Names absent = pick(features, plan.absent);
  if (!absent.empty() && plan.names.empty())
    refuse_absent(file, absent, std::ssize(features), lookup.doubts(absent));
  lookup.report(plan, file.path());
  plan.profile = profile_on_columns(*this, plan, lookup, target_of);
  for (const auto& [source, target] : target_of) {
    plan.loading.sources.push_back(source);
    plan.loading.targets.push_back(target);
  }
  if (scales_samples(transform)) plan_totals(plan, *this, file, names);
  if (!absent.empty() && !may_lack && !can_spare(*this, plan.absent))
    refuse_absent(file, absent, std::ssize(features), lookup.doubts(absent));
  return plan;
}

}  // namespace cosift
