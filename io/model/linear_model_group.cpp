#include "io/model/linear_model_group.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"

namespace cosift {
namespace {

// In the order of Link's enumerators.
const Names link_names{"logistic", "softmax", "log-hazard", "identity"};

LinearPredictor read_part(const hdf5::Node& group, const StoredModel& stored) {
  const Indices target = group.integer_attributes("class");
  require_sound(target.size() == 1 && target[0] >= 0 &&
                    target[0] < std::max<Index>(std::ssize(stored.classes), 1),
                group);
  const Indices features = group.child("feature").numbers<Index>();
  const auto weights = finite_numbers(group.child("weight"), features.size());
  const auto std_weights = finite_numbers(group.child("std_weight"), features.size());
  const auto means = finite_numbers(group.child("mean"), features.size());
  const auto std_errors = group.child("std_error").numbers<double>();
  const auto calibration = finite_numbers(group.child("calibration"), 2);
  require_sound(std_errors.size() == features.size(), group);
  LinearPredictor part{static_cast<int>(target[0]),
                       finite_numbers(group.child("intercept"), 1)[0],
                       {},
                       finite_numbers(group.child("covariate_weight"), stored.covariates.size()),
                       {calibration[0], calibration[1]}};
  for (std::size_t j = 0; j < features.size(); ++j) {
    require_sound(features[j] >= 0 && features[j] < std::ssize(stored.features), group);
    part.terms.push_back({features[j], weights[j], std_weights[j], std_errors[j], means[j]});
  }
  if (group.has("lambda")) part.lambda = finite_numbers(group.child("lambda"), 1)[0];
  require_sound(distinct(features).size() == features.size(), group);
  return part;
}

std::vector<Limits> read_limits(const hdf5::Node& root, std::size_t features) {
  const auto low = finite_numbers(root.child("low"), features);
  const auto high = finite_numbers(root.child("high"), features);
  std::vector<Limits> limits;
  for (Index j = 0; j < std::ssize(low); ++j) {
    require_sound(low[j] <= high[j], root);
    limits.push_back({j, low[j], high[j]});
  }
  return limits;
}

void write_baseline(const hdf5::Output& group, const BaselineHazard& baseline) {
  group.array("time", baseline.times);
  group.array("cumulative_hazard", baseline.cumulative);
}

BaselineHazard read_baseline(const hdf5::Node& group) {
  BaselineHazard baseline{group.child("time").numbers<double>(), {}};
  baseline.cumulative = finite_numbers(group.child("cumulative_hazard"), baseline.times.size());
  require_sound(
      std::ranges::is_sorted(baseline.times) && std::ranges::is_sorted(baseline.cumulative), group);
  return baseline;
}

void write_survival(const hdf5::Output& root, const LinearModel& model) {
  write_baseline(root.group("baseline"), model.baseline);
  if (!model.risk_cuts.empty()) root.array("risk_cuts", model.risk_cuts);
  if (model.by_stratum.empty()) return;
  const hdf5::Output strata = root.group("strata");
  Indices codes;
  for (const auto& [stratum, own] : model.by_stratum)
    write_baseline(strata.group(std::to_string(codes.emplace_back(stratum))), own);
  strata.array("codes", codes);
}

void read_survival(const hdf5::Node& root, LinearModel& model) {
  model.baseline = read_baseline(root.child("baseline"));
  if (root.has("risk_cuts")) model.risk_cuts = finite_numbers(root.child("risk_cuts"), 2);
  require_sound(std::ranges::is_sorted(model.risk_cuts), root);
  if (!root.has("strata")) return;
  const hdf5::Node strata = root.child("strata");
  for (const int stratum : strata.child("codes").numbers<int>())
    model.by_stratum[stratum] = read_baseline(strata.child(std::to_string(stratum)));
}

}  // namespace

void require_sound(bool sound, const hdf5::Node& node) {
  if (!sound) throw input_error("the model {} is damaged. Run ⟦fit⟧ again.", node.place());
}

std::vector<double> finite_numbers(const hdf5::Node& node, std::size_t count) {
  std::vector<double> values = node.numbers<double>();
  require_sound(values.size() == count &&
                    std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
                node);
  return values;
}

void write_linear_model(const hdf5::Output& root, const LinearModel& model,
                        const StoredModel& stored) {
  root.attribute("link", link_names[static_cast<int>(model.link)]);
  if (model.calling.has_threshold()) root.array("threshold", std::vector{model.calling.threshold});
  if (model.link == Link::log_hazard) write_survival(root, model);
  if (!model.limits.empty()) {
    const std::vector<Limits> limits = model.limits_by_column(std::ssize(stored.features));
    root.array("low", each(limits, &Limits::low));
    root.array("high", each(limits, &Limits::high));
  }
  const hdf5::Output parts = root.group("parts");
  for (std::size_t k = 0; k < model.parts.size(); ++k) {
    const LinearPredictor& part = model.parts[k];
    const hdf5::Output group = parts.group(std::to_string(k));
    group.attribute("class", Index{part.target});
    group.array("intercept", std::vector{part.intercept});
    group.array("feature", each(part.terms, &Term::feature));
    group.array("weight", each(part.terms, &Term::weight));
    group.array("std_weight", each(part.terms, &Term::std_weight));
    group.array("std_error", each(part.terms, &Term::std_error));
    group.array("mean", each(part.terms, &Term::mean));
    group.array("covariate_weight", part.covariate_weights);
    group.array("calibration", std::vector{part.calibration.slope, part.calibration.offset});
    if (!std::isnan(part.lambda)) group.array("lambda", std::vector{part.lambda});
  }
}

LinearModel read_linear_model(const hdf5::Node& root, const StoredModel& stored) {
  const auto classes = static_cast<int>(stored.classes.size());
  LinearModel model{classes, {}};
  // Version 1 has only logistic models.
  if (root.integer_attributes("format_version") != Indices{1})
    model.link = enumerator<Link>(link_names, root.text_attribute("link"));
  require_sound(model.link <= Link::identity, root);
  require_sound(model.outcome() == OutcomeKind::classes ? classes >= 2 : classes == 0, root);
  if (model.link == Link::log_hazard) read_survival(root, model);
  if (root.has("threshold")) {
    const double threshold = finite_numbers(root.child("threshold"), 1)[0];
    require_sound(classes == 2 && threshold > 0 && threshold < 1, root);
    model.calling.threshold = threshold;
  }
  if (root.has("low") || root.has("high")) model.limits = read_limits(root, stored.features.size());
  for (int k = 0; k < (classes > 2 ? classes : 1); ++k) {
    model.parts.push_back(read_part(root.child("parts").child(std::to_string(k)), stored));
    require_sound(classes == 2 || model.parts.back().target == k, root);
  }
  return model;
}

}  // namespace cosift
