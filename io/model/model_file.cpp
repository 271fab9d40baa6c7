#include "io/model/model_file.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/base/error.h"
#include "io/hdf5/node.h"
#include "io/hdf5/versioned.h"
#include "io/hdf5/writer.h"
#include "io/model/linear_model_group.h"

namespace cosift {
namespace {

const hdf5::Format model_format{"model", 3};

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
  Indices roles;
  for (const CovariateTerm& term : stored.covariates)
    roles.push_back(static_cast<Index>(term.role));
  covariates.array("role", roles);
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
  const std::vector<double> roles =
      root.child("covariates").has("role")
          ? finite_numbers(root.child("covariates").child("role"), columns.size())
          : std::vector<double>(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    require_sound(roles[k] >= 0 && roles[k] <= static_cast<int>(CovariateTerm::Role::offset), root);
    stored.covariates.push_back(
        {columns[k], levels[k], static_cast<CovariateTerm::Role>(roles[k])});
  }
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

void write_sites(const hdf5::Output& root, const StoredModel& stored) {
  const Sites& sites = stored.sites;
  if (sites.levels.empty() && sites.studies.empty()) return;
  const hdf5::Output group = root.group("sites");
  group.attribute("strata_column", sites.strata_column)
      .attribute("study_column", sites.study_column);
  group.array("levels", sites.levels);
  group.array("studies", sites.studies);
  for (const auto& [study, own] : stored.study_scales) {
    const hdf5::Output scale = group.group(std::to_string(study));
    scale.array("mean", own.mean);
    scale.array("scale", own.scale);
    scale.array("added", std::vector{own.added});
  }
}

void read_sites(const hdf5::Node& root, StoredModel& stored) {
  if (!root.has("sites")) return;
  const hdf5::Node group = root.child("sites");
  stored.sites = {group.text_attribute("strata_column"), group.text_attribute("study_column"),
                  group.child("levels").texts(), group.child("studies").texts()};
  const Index terms =
      std::ranges::count(stored.covariates, CovariateTerm::Role::study, &CovariateTerm::role);
  require_sound(terms == std::ssize(stored.sites.terms(stored.model.outcome())), group);
  for (int study = 0; study < std::ssize(stored.sites.studies); ++study) {
    // A study may have had only empty samples.
    if (!group.has(std::to_string(study))) continue;
    const hdf5::Node scale = group.child(std::to_string(study));
    stored.study_scales[study] = {finite_numbers(scale.child("mean"), stored.features.size()),
                                  finite_numbers(scale.child("scale"), stored.features.size()),
                                  finite_numbers(scale.child("added"), 1)[0]};
  }
}

}  // namespace

void write_model(const StagedFile& file, const StoredModel& stored) {
  const hdf5::Writer writer(file.path, file.shown_name, file.bytes);
  const hdf5::Output& root = writer.root();
  const LinearModel& model = stored.model;
  model_format.stamp(root);
  root.attribute("method", stored.method).attribute("params", stored.params);
  if (stored.classes.size() == 2)
    root.attribute("positive", stored.classes[stored.model.parts[0].target]);
  root.attribute("columns", stored.columns).attribute("samples", stored.samples);
  root.flag("has_own_names", stored.has_own_names);
  if (!stored.class_type.empty()) root.attribute("class_type", stored.class_type);
  root.array("classes", stored.classes);
  root.array("features", stored.features);
  write_preprocessing(root, stored);
  if (stored.profile.is_measured) write_profile(root.group("profile"), stored);
  if (model.typicality.is_learned()) write_typicality(root.group("typicality"), model.typicality);
  write_linear_model(root, model, stored);
  if (stored.without_genes)
    write_linear_model(root.group("without_genes"), *stored.without_genes, stored);
  write_sites(root, stored);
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
  stored.has_own_names = root.integer_attributes("has_own_names") == Indices{1};
  stored.class_type = root.text_attribute("class_type");
  for (const Index samples : root.integer_attributes("samples")) stored.samples = samples;
  stored.model = read_linear_model(root, stored);
  if (root.has("without_genes")) {
    stored.without_genes = read_linear_model(root.child("without_genes"), stored);
    require_sound(stored.without_genes->outcome() == stored.model.outcome() &&
                      stored.without_genes->features().empty(),
                  root);
  }
  read_sites(root, stored);
  if (root.has("typicality"))
    stored.model.typicality = read_typicality(root.child("typicality"), stored.model);
  return stored;
}

}  // namespace cosift
