#include "io/model_file.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "io/hdf5/node.h"
#include "io/hdf5/writer.h"
#include "io/version.h"

namespace cosift {
namespace {

constexpr Index format_version = 1;
const std::string format_name = "cosift-model";

template <class T>
std::vector<T> column_of(const std::vector<Term>& terms, T Term::* member) {
  std::vector<T> values;
  values.reserve(terms.size());
  for (const Term& term : terms) values.push_back(term.*member);
  return values;
}

void require_sound(bool sound, const hdf5::Node& node) {
  if (!sound) throw input_error("the model {} is damaged. Run 'cosift fit' again.", node.place());
}

std::vector<double> finite_numbers(const hdf5::Node& node, std::size_t count) {
  std::vector<double> values = node.numbers<double>();
  require_sound(values.size() == count &&
                    std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
                node);
  return values;
}

LogOdds read_part(const hdf5::Node& group, const StoredModel& stored) {
  const Indices target = group.integer_attributes("class");
  require_sound(target.size() == 1 && target[0] >= 0 && target[0] < std::ssize(stored.classes),
                group);
  const Indices features = group.child("feature").numbers<Index>();
  const auto weights = finite_numbers(group.child("weight"), features.size());
  const auto std_weights = finite_numbers(group.child("std_weight"), features.size());
  const auto std_errors = finite_numbers(group.child("std_error"), features.size());
  LogOdds part{static_cast<int>(target[0]), finite_numbers(group.child("intercept"), 1)[0], {}};
  for (std::size_t j = 0; j < features.size(); ++j) {
    require_sound(features[j] >= 0 && features[j] < std::ssize(stored.features), group);
    part.terms.push_back({features[j], weights[j], std_weights[j], std_errors[j]});
  }
  return part;
}

}  // namespace

StoredModel StoredModel::of(std::string method, std::string params, Names classes,
                            const Names& all_features, LinearModel model) {
  const Indices used = model.features();
  for (LogOdds& part : model.parts) {
    for (Term& term : part.terms)
      term.feature = std::ranges::lower_bound(used, term.feature) - used.begin();
  }
  return {std::move(method), std::move(params), std::move(classes), pick(all_features, used),
          std::move(model)};
}

void write_model(const StagedFile& file, const StoredModel& stored) {
  const hdf5::Writer writer(file.path, file.shown_name);
  const hdf5::Output& root = writer.root();
  root.attribute("format", format_name)
      .attribute("format_version", format_version)
      .attribute("version", std::string(version()))
      .attribute("method", stored.method)
      .attribute("params", stored.params);
  if (stored.model.classes == 2)
    root.attribute("positive", stored.classes[stored.model.parts[0].target]);
  root.array("classes", stored.classes);
  root.array("features", stored.features);
  const hdf5::Output parts = root.group("parts");
  for (std::size_t k = 0; k < stored.model.parts.size(); ++k) {
    const LogOdds& part = stored.model.parts[k];
    const hdf5::Output group = parts.group(std::to_string(k));
    group.attribute("class", part.target);
    group.array("intercept", std::vector{part.intercept});
    group.array("feature", column_of(part.terms, &Term::feature));
    group.array("weight", column_of(part.terms, &Term::weight));
    group.array("std_weight", column_of(part.terms, &Term::std_weight));
    group.array("std_error", column_of(part.terms, &Term::std_error));
  }
  writer.finish();
}

StoredModel read_model(const std::filesystem::path& file) {
  const hdf5::Node root = hdf5::Node::open(file);
  if (root.text_attribute("format") != format_name) {
    throw input_error(
        "{} is not a cosift model. Give the model.h5 that 'cosift fit' wrote, and "
        "then the data.",
        root.place());
  }
  const Indices found = root.integer_attributes("format_version");
  require_sound(found.size() == 1 && found[0] >= 1, root);
  if (found[0] > format_version) {
    throw input_error(
        "the model {} has format version {}, and cosift {} reads up to {}. Use a "
        "newer cosift.",
        root.place(), found[0], version(), format_version);
  }
  StoredModel stored{root.text_attribute("method"),
                     root.text_attribute("params"),
                     root.child("classes").texts(),
                     root.child("features").texts(),
                     {}};
  const auto classes = static_cast<int>(stored.classes.size());
  require_sound(classes >= 2, root);
  stored.model.classes = classes;
  for (int k = 0; k < (classes == 2 ? 1 : classes); ++k) {
    stored.model.parts.push_back(read_part(root.child("parts").child(std::to_string(k)), stored));
    require_sound(classes == 2 || stored.model.parts.back().target == k, root);
  }
  return stored;
}

}  // namespace cosift
