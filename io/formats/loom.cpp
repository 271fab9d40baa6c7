#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/source/dense_array.h"
#include "io/source/hdf5_annotation.h"
#include "io/tables/name_kinds.h"
#include "io/text/unicode.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

// The format keeps its strings in ASCII, with XML's entities for the rest.
std::vector<Annotation> attributes_in(const hdf5::Node& group, Index length) {
  std::vector<Annotation> all = hdf5_annotations(group, length);
  for (Annotation& attribute : all) {
    attribute.values = [stored = std::move(attribute.values)] {
      Names values = stored();
      for (std::string& value : values) value = without_entities(value);
      return values;
    };
  }
  return all;
}

// It only recommends names for the IDs. Failing the `usual` ones, a list of text will do whose
// title is one for names, and then any whose values are distinct.
Annotation ids_among(const hdf5::Node& group, const std::vector<Annotation>& attributes,
                     const WordList& usual, bool of_samples, Source& source) {
  const Names titles = names_of(attributes);
  for (const std::string& name : usual) {
    if (const auto found = find_name(titles, name)) return attributes[*found];
  }
  Annotation best = of_samples ? Annotation::numbered("s", source.samples())
                               : Annotation::numbered("g", source.features());
  int best_merit = 0;
  for (const Annotation& attribute : attributes) {
    if (group.child(attribute.name).kind() != hdf5::ValueKind::text) continue;
    const std::string title = lower_case(attribute.name);
    const Names values = attribute.values();
    const std::size_t different = distinct(values).size();
    const bool is_titled = is_title_of_names(attribute.name);
    // Genes go by symbol, as they do under `Gene`, though a few symbols repeat.
    const bool is_symbol = !of_samples && (title.ends_with("symbol") || title.ends_with("name"));
    if (is_titled && !of_samples ? 2 * different <= values.size() : different < values.size())
      continue;
    const int merit = is_titled ? 2 + int{is_symbol} : 1;
    if (merit > best_merit) best = attribute;
    best_merit = std::max(merit, best_merit);
  }
  source.notes.push_back(fmt::format("{} are {}.", of_samples ? "Samples" : "Genes",
                                     best_merit > 0 ? "named by the attribute " + best.name
                                                    : "numbered, since no attribute names them"));
  return best;
}

}  // namespace

Source open_loom(const hdf5::Node& root, const ReadOptions& options) {
  const std::string& layer = options.layer;
  if (!layer.empty() && !(root.has("layers") && root.child("layers").has(layer))) {
    throw input_error("{} has no layer '{}'. Its layers are: {}.", root.place(), layer,
                      list_names(root.has("layers") ? root.child("layers").children() : Names()));
  }
  Source source{layer.empty() ? "loom" : "loom layer " + layer,
                dense_array(root.child(layer.empty() ? "matrix" : "layers/" + layer)),
                SamplesIn::columns};
  const hdf5::Node of_samples = root.child("col_attrs");
  const hdf5::Node of_features = root.child("row_attrs");
  source.sample_columns = attributes_in(of_samples, source.samples());
  source.feature_columns = attributes_in(of_features, source.features());
  source.sample_names =
      ids_among(of_samples, source.sample_columns, word_lists::loom_sample_titles, true, source);
  source.feature_names =
      ids_among(of_features, source.feature_columns, word_lists::loom_gene_titles, false, source);
  return source;
}

}  // namespace cosift
