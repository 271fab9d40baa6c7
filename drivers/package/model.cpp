#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "drivers/package/frames.h"
#include "drivers/package/guarded.h"
#include "drivers/package/loaded_models.h"
#include "drivers/run/input.h"

namespace cosift::package {
namespace {

struct Share {
  Index column;
  double of_weight;
};

// The columns that make up each of the model's genes.
std::vector<std::vector<Share>> shares_among(const Texts& columns, const StoredModel& stored) {
  std::vector<std::vector<Share>> shares(stored.features.size());
  if (columns.empty()) {
    for (Index j = 0; j < std::ssize(shares); ++j) shares[j] = {{j, 1}};
    return shares;
  }
  const Names ids = normalised(columns);
  std::unordered_map<std::string_view, Indices> places;
  for (Index j = 0; j < std::ssize(ids); ++j) places[ids[j]].push_back(j);
  for (const FeatureSource& source : stored.sources)
    shares[source.feature].push_back({places.at(source.id).at(source.occurrence), 1});
  if (stored.duplicates != Duplicates::mean) return shares;
  for (std::vector<Share>& of_gene : shares) {
    for (Share& share : of_gene) share.of_weight = 1 / real(of_gene.size());
  }
  return shares;
}

void describe_annotations(Model& model, const StoredModel& stored) {
  using Role = CovariateTerm::Role;
  for (const CovariateTerm& term : stored.covariates) {
    model.covariate_terms.push_back(term.name());
    if (term.role == Role::offset) {
      model.sample_columns["offset"] = term.column;
    } else if (term.role != Role::study) {
      model.covariate_columns.push_back(term.column);
    }
  }
  model.covariate_columns = distinct(model.covariate_columns);
  const Sites& sites = stored.sites;
  if (!sites.strata_column.empty()) model.sample_columns["strata"] = sites.strata_column;
  if (!sites.study_column.empty()) model.sample_columns["study-column"] = sites.study_column;
}

// The intercept and the covariates' weights, with 0 for each reference level, as in a regression
// table. The studies' stay centred, since a new study has none of their levels.
std::pair<double, Numbers> against_references(const LinearPredictor& part,
                                              const std::vector<CovariateTerm>& terms) {
  const Indices references = reference_levels(terms);
  double intercept = part.intercept;
  Numbers weights = part.covariate_weights;
  for (Index c = 0; c < std::ssize(terms); ++c) {
    if (references[c] == no_reference || terms[c].role == CovariateTerm::Role::study) continue;
    weights[c] -= part.covariate_weights[references[c]];
    if (references[c] == c) intercept += part.covariate_weights[c];
  }
  return {intercept, weights};
}

Model model_of(const StoredModel& stored, const Texts& columns) {
  Model model;
  model.outcome = outcome_name(stored.model.outcome());
  model.method = stored.method;
  model.params = stored.params;
  model.reading = stored.reading;
  model.class_type = stored.class_type;
  model.columns = stored.columns;
  model.has_own_names = stored.has_own_names;
  model.classes = stored.classes;
  model.genes = stored.features;
  describe_annotations(model, stored);
  const auto shares = shares_among(columns, stored);
  Table terms({"feature", "class", "rank", "weight", "std_weight", "std_error", "low", "high"});
  const std::vector<Limits> limits = stored.model.limits_by_column(std::ssize(stored.features));
  const std::size_t width = columns.empty() ? stored.features.size() : columns.size();
  model.low.assign(width, -INFINITY);
  model.high.assign(width, INFINITY);
  for (const auto [feature, low, high] : stored.model.limits) {
    for (const Share share : shares[feature]) {
      model.low[share.column] = low;
      model.high[share.column] = high;
    }
  }
  for (const LinearPredictor& part : stored.model.parts) {
    const auto [slope, offset] = part.calibration;
    model.targets.push_back(part.target);
    const auto [intercept, of_covariates] = against_references(part, stored.covariates);
    model.intercepts.push_back(slope * intercept + offset);
    for (const double weight : of_covariates) model.covariate_weights.push_back(slope * weight);
    Numbers weights(width);
    Index rank = 0;
    for (const Term& term : part.terms) {
      for (const Share share : shares[term.feature])
        weights[share.column] = slope * term.weight * share.of_weight;
      terms.add(stored.features[term.feature],
                stored.classes.empty() ? "" : stored.classes[part.target], ++rank, term.weight,
                term.std_weight, term.std_error, limits[term.feature].low,
                limits[term.feature].high);
    }
    model.weights.insert(model.weights.end(), weights.begin(), weights.end());
  }
  model.terms = frame_of(terms);
  return model;
}

}  // namespace

Model describe_model(const std::string& bytes, const std::string& name, const Texts& columns) {
  Model model;
  guarded(Language({}), [&] { model = model_of(*loaded_model(bytes, name), columns); });
  return model;
}

}  // namespace cosift::package
