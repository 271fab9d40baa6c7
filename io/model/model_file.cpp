#include "io/model/model_file.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/base/error.h"
#include "io/hdf5/node.h"
#include "io/hdf5/versioned.h"
#include "io/hdf5/writer.h"

namespace cosift {
namespace {

const hdf5::Format model_format{"model", 3};

// In the order of Link's enumerators.
const Names link_names{"logistic", "softmax", "log-hazard", "identity"};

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

void write_preprocessing(const hdf5::Output& root, const StoredModel& stored) {
  root.attribute("transform", name_of(stored.transform))
      .attribute("duplicates", duplicates_names[static_cast<int>(stored.duplicates)])
      .attribute("impute", std::string(stored.impute ? "mean" : "none"));
  if (stored.has_panel_totals) root.attribute("totals", std::string("panel"));
  if (!stored.count_shares.empty()) root.array("total_shares", stored.count_shares);
  if (stored.transform == Transform::log_norm || stored.has_panel_totals)
    root.array("target_total", std::vector{stored.target_total});
  root.array("total_features", stored.counted);
  const hdf5::Output sources = root.group("sources");
  sources.array("feature", each(stored.sources, &FeatureSource::feature));
  sources.array("id", each(stored.sources, &FeatureSource::id));
  sources.array("occurrence", each(stored.sources, &FeatureSource::occurrence));
  sources.array("occurrences", each(stored.sources, &FeatureSource::occurrences));
  const hdf5::Output covariates = root.group("covariates");
  covariates.array("column", each(stored.covariates, &CovariateTerm::column));
  covariates.array("level", each(stored.covariates, &CovariateTerm::level));
  if (stored.reading.empty()) return;
  Names options, values;
  for (const auto& [option, value] : stored.reading) {
    options.push_back(option);
    values.push_back(value);
  }
  const hdf5::Output reading = root.group("reading");
  reading.array("option", options);
  reading.array("value", values);
}

void read_preprocessing(const hdf5::Node& root, StoredModel& stored) {
  stored.transform = enumerator<Transform>(transform_names, root.text_attribute("transform"));
  stored.duplicates = enumerator<Duplicates>(duplicates_names, root.text_attribute("duplicates"));
  require_sound(stored.transform <= Transform::log_norm && stored.duplicates <= Duplicates::sum,
                root);
  if (stored.transform == Transform::log_cpm) stored.target_total = million;
  stored.has_panel_totals = root.text_attribute("totals") == "panel";
  if (stored.transform == Transform::log_norm || stored.has_panel_totals) {
    stored.target_total = finite_numbers(root.child("target_total"), 1)[0];
    require_sound(stored.target_total >= 1 && stored.target_total <= million, root);
  }
  stored.impute = root.text_attribute("impute") == "mean";
  stored.counted = root.child("total_features").texts();
  const hdf5::Node sources = root.child("sources");
  const Names ids = sources.child("id").texts();
  if (root.has("total_shares"))
    stored.count_shares = finite_numbers(root.child("total_shares"), stored.counted.size());
  require_sound(
      !stored.has_panel_totals || (scales_samples(stored.transform) && stored.counted == ids),
      root);
  const auto features = finite_numbers(sources.child("feature"), ids.size());
  const auto occurrence = finite_numbers(sources.child("occurrence"), ids.size());
  const auto occurrences = finite_numbers(sources.child("occurrences"), ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k) {
    require_sound(features[k] >= 0 && features[k] < real(stored.features.size()) &&
                      occurrence[k] >= 0 && occurrence[k] < occurrences[k],
                  sources);
    stored.sources.push_back(
        {Index(features[k]), ids[k], Index(occurrence[k]), Index(occurrences[k])});
  }
  const Names columns = root.child("covariates").child("column").texts();
  const Names levels = root.child("covariates").child("level").texts();
  require_sound(columns.size() == levels.size(), root);
  for (std::size_t k = 0; k < columns.size(); ++k)
    stored.covariates.push_back({columns[k], levels[k]});
  if (!root.has("reading")) return;
  const Names options = root.child("reading").child("option").texts();
  const Names values = root.child("reading").child("value").texts();
  require_sound(options.size() == values.size(), root);
  for (std::size_t k = 0; k < options.size(); ++k) stored.reading[options[k]] = values[k];
}

void write_usual(const hdf5::Output& group, const std::vector<UsualValues>& usual) {
  group.array("mean", each(usual, &UsualValues::mean));
  group.array("deviation", each(usual, &UsualValues::deviation));
  group.array("low", each(usual, &UsualValues::low));
  group.array("high", each(usual, &UsualValues::high));
}

std::vector<UsualValues> read_usual(const hdf5::Node& group, std::size_t count) {
  const auto numbers = [&](const char* name) { return finite_numbers(group.child(name), count); };
  const auto mean = numbers("mean"), deviation = numbers("deviation");
  const auto low = numbers("low"), high = numbers("high");
  std::vector<UsualValues> usual;
  for (std::size_t k = 0; k < count; ++k) {
    require_sound(deviation[k] >= 0 && low[k] <= high[k], group);
    usual.push_back({mean[k], deviation[k], low[k], high[k]});
  }
  return usual;
}

std::vector<float> flattened(const SampleMemory& memory) {
  std::vector<float> numbers;
  for (const Sketch& sketch : memory) {
    numbers.insert(numbers.end(), sketch.sums.begin(), sketch.sums.end());
    numbers.push_back(sketch.radius);
  }
  return numbers;
}

SampleMemory read_memory(const hdf5::Node& node) {
  constexpr std::size_t width = Sketch::most_sums + 1;
  SampleMemory memory(node.checked_size() / width);
  const auto numbers = converted<float>(finite_numbers(node, width * memory.size()));
  for (std::size_t k = 0; k < memory.size(); ++k) {
    std::copy_n(&numbers[k * width], Sketch::most_sums, memory[k].sums.begin());
    memory[k].radius = numbers[k * width + Sketch::most_sums];
    require_sound(k == 0 || memory[k - 1].sums[0] <= memory[k].sums[0], node);
  }
  return memory;
}

void write_profile(const hdf5::Output& group, const StoredModel& stored) {
  const TrainingProfile& profile = stored.profile;
  group.attribute("has_fractions", Index{profile.has_fractions})
      .attribute("has_blank_samples", Index{profile.has_blank_samples})
      .attribute("had_small_values", Index{stored.had_small_values});
  group.array("other_genes", stored.other_genes);
  group.array("gap_codes", stored.gap_codes);
  group.array("feature", each(profile.genes, &ReferenceGene::column));
  group.array("zero_share", each(profile.genes, &ReferenceGene::zero_share));
  group.array("influence", each(profile.genes, &ReferenceGene::influence));
  write_usual(group, each(profile.genes, &ReferenceGene::usual));
  write_usual(group.group("covariates"), profile.covariates);
  group.array("sketches", flattened(profile.by_all_genes));
  group.array("strongest_sketches", flattened(profile.by_strongest));
}

void read_profile(const hdf5::Node& group, StoredModel& stored) {
  const auto flag = [&](const char* name) { return group.integer_attributes(name) == Indices{1}; };
  stored.had_small_values = flag("had_small_values");
  stored.other_genes = group.child("other_genes").texts();
  stored.gap_codes = group.child("gap_codes").numbers<double>();
  stored.profile = {.covariates = read_usual(group.child("covariates"), stored.covariates.size()),
                    .is_measured = true,
                    .has_fractions = flag("has_fractions"),
                    .has_blank_samples = flag("has_blank_samples"),
                    .by_all_genes = read_memory(group.child("sketches")),
                    .by_strongest = read_memory(group.child("strongest_sketches"))};
  const Indices features = group.child("feature").numbers<Index>();
  const auto usual = read_usual(group, features.size());
  const auto zero_shares = finite_numbers(group.child("zero_share"), features.size());
  const auto influences = finite_numbers(group.child("influence"), features.size());
  require_sound(distinct(features).size() == features.size(), group);
  const Index known = std::ssize(stored.features) + std::ssize(stored.other_genes);
  for (std::size_t k = 0; k < features.size(); ++k) {
    require_sound(features[k] >= 0 && features[k] < known && usual[k].deviation > 0, group);
    stored.profile.genes.push_back({features[k], usual[k], zero_shares[k], influences[k]});
  }
}

void write_typicality(const hdf5::Output& group, const Typicality& typicality) {
  std::vector<double> means;
  for (const TypicalGene& gene : typicality.genes)
    means.insert(means.end(), gene.class_means.begin(), gene.class_means.end());
  group.array("feature", each(typicality.genes, &TypicalGene::feature));
  group.array("class_mean", means);
  group.array("usual_cosine", typicality.usual_cosines);
  group.array("limit", std::vector{typicality.limit});
}

Typicality read_typicality(const hdf5::Node& group, const LinearModel& model) {
  const Indices features = group.child("feature").numbers<Index>();
  const auto means = finite_numbers(group.child("class_mean"), features.size() * model.classes);
  Typicality typicality{.usual_cosines = finite_numbers(group.child("usual_cosine"), model.classes),
                        .limit = finite_numbers(group.child("limit"), 1)[0]};
  require_sound(model.classes > 2 && typicality.limit > 0 && features == distinct(features) &&
                    std::ranges::includes(model.features(), features),
                group);
  for (Index g = 0; g < std::ssize(features); ++g) {
    const auto first = means.begin() + g * model.classes;
    typicality.genes.push_back({features[g], {first, first + model.classes}});
  }
  return typicality;
}

void read_link(const hdf5::Node& root, LinearModel& model) {
  // Version 1 has only logistic models.
  if (root.integer_attributes("format_version")[0] == 1) return;
  model.link = enumerator<Link>(link_names, root.text_attribute("link"));
  require_sound(model.link <= Link::identity, root);
  if (model.link != Link::log_hazard) return;
  const hdf5::Node baseline = root.child("baseline");
  auto& [times, cumulative] = model.baseline;
  times = baseline.child("time").numbers<double>();
  cumulative = finite_numbers(baseline.child("cumulative_hazard"), times.size());
  require_sound(std::ranges::is_sorted(times) && std::ranges::is_sorted(cumulative), baseline);
}

}  // namespace

void write_model(const StagedFile& file, const StoredModel& stored) {
  const hdf5::Writer writer(file.path, file.shown_name, file.bytes);
  const hdf5::Output& root = writer.root();
  const LinearModel& model = stored.model;
  model_format.stamp(root);
  root.attribute("link", link_names[static_cast<int>(model.link)]);
  if (model.calling.has_threshold()) root.array("threshold", std::vector{model.calling.threshold});
  if (model.link == Link::log_hazard) {
    const hdf5::Output baseline = root.group("baseline");
    baseline.array("time", model.baseline.times);
    baseline.array("cumulative_hazard", model.baseline.cumulative);
  }
  root.attribute("method", stored.method).attribute("params", stored.params);
  if (stored.classes.size() == 2)
    root.attribute("positive", stored.classes[stored.model.parts[0].target]);
  root.attribute("columns", stored.columns);
  if (!stored.class_type.empty()) root.attribute("class_type", stored.class_type);
  root.array("classes", stored.classes);
  root.array("features", stored.features);
  write_preprocessing(root, stored);
  if (stored.profile.is_measured) write_profile(root.group("profile"), stored);
  if (model.typicality.is_learned()) write_typicality(root.group("typicality"), model.typicality);
  if (!model.limits.empty()) {
    const std::vector<Limits> limits = model.limits_by_column(std::ssize(stored.features));
    root.array("low", each(limits, &Limits::low));
    root.array("high", each(limits, &Limits::high));
  }
  const hdf5::Output parts = root.group("parts");
  for (std::size_t k = 0; k < stored.model.parts.size(); ++k) {
    const LinearPredictor& part = stored.model.parts[k];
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
  writer.finish();
}

StoredModel read_model(const std::filesystem::path& file) {
  return read_model(hdf5::Node::open(file));
}

StoredModel read_model(const hdf5::Node& root) {
  model_format.require(root, "Give the model.h5 that ⟦fit⟧ wrote, and then the data.");
  StoredModel stored{root.text_attribute("method"),
                     root.text_attribute("params"),
                     root.child("classes").texts(),
                     root.child("features").texts(),
                     {}};
  read_preprocessing(root, stored);
  if (root.has("profile")) read_profile(root.child("profile"), stored);
  for (const Index columns : root.integer_attributes("columns")) stored.columns = columns;
  require_sound(stored.columns >= 0 && stored.columns <= INT32_MAX, root);
  stored.class_type = root.text_attribute("class_type");
  const auto classes = static_cast<int>(stored.classes.size());
  read_link(root, stored.model);
  require_sound(stored.model.outcome() == OutcomeKind::classes ? classes >= 2 : classes == 0, root);
  stored.model.classes = classes;
  if (root.has("threshold")) {
    const double threshold = finite_numbers(root.child("threshold"), 1)[0];
    require_sound(classes == 2 && threshold > 0 && threshold < 1, root);
    stored.model.calling.threshold = threshold;
  }
  if (root.has("low") || root.has("high"))
    stored.model.limits = read_limits(root, stored.features.size());
  for (int k = 0; k < (classes > 2 ? classes : 1); ++k) {
    stored.model.parts.push_back(read_part(root.child("parts").child(std::to_string(k)), stored));
    require_sound(classes == 2 || stored.model.parts.back().target == k, root);
  }
  if (root.has("typicality"))
    stored.model.typicality = read_typicality(root.child("typicality"), stored.model);
  return stored;
}

}  // namespace cosift
