#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/source/dense_array.h"
#include "io/source/hdf5_annotation.h"
#include "io/tables/orientation.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

using hdf5::Node;

// The lists of one side's length, in the matrix's group and at the root.
struct Lists {
  std::vector<Annotation> all;
  std::vector<Annotation> distinct_texts;

  static Lists of(const std::vector<Node>& groups, Index length) {
    Lists lists;
    for (const Node& group : groups) {
      for (const Annotation& list : hdf5_annotations(group, length)) {
        lists.all.push_back(list);
        if (group.child(list.name).kind() == hdf5::ValueKind::text &&
            repeated_names(list.values()).empty())
          lists.distinct_texts.push_back(list);
      }
    }
    return lists;
  }

  Side side(Index length) const {
    if (distinct_texts.empty()) return {length, {}, "", names_of(all)};
    return {length, distinct_texts[0].values(), distinct_texts[0].name, names_of(all)};
  }

  // Prefers a list whose own name has one of `words`. If the sides are equal, nothing else will do.
  std::optional<Annotation> ids(const WordList& words, bool sides_differ) const {
    for (const std::string& word : words) {
      for (const Annotation& list : all) {
        if (lower_case(list.name).starts_with(word)) return list;
      }
    }
    if (sides_differ && !distinct_texts.empty()) return distinct_texts[0];
    return std::nullopt;
  }
};

}  // namespace

Source open_plain_hdf5(const Node& root, const ReadOptions& options) {
  Node parent = root;
  Node node = root;
  Names parts = split(options.matrix, '/');
  std::erase(parts, "");
  for (const std::string& part : parts) {
    if (!node.has(part)) {
      throw input_error("{} has no '{}', which ⟦matrix⟧ names.{} It holds: {}.", node.place(), part,
                        did_you_mean(part, node.children()), list_names(node.children()));
    }
    parent = std::exchange(node, node.child(part));
  }
  if (node.has("barcodes")) return open_tenx_group(node);
  Source source{"HDF5", dense_array(node)};
  const std::vector<Node> groups = parts.size() > 1 ? std::vector{parent, root} : std::vector{root};
  const Lists of_rows = Lists::of(groups, source.matrix.rows);
  const Lists of_columns = Lists::of(groups, source.matrix.columns);
  orient(source, of_rows.side(source.matrix.rows), of_columns.side(source.matrix.columns), options,
         root.file());

  const bool in_rows = source.samples_in == SamplesIn::rows;
  const bool sides_differ = source.samples() != source.features();
  const Lists& of_samples = in_rows ? of_rows : of_columns;
  const Lists& of_features = in_rows ? of_columns : of_rows;
  source.sample_columns = of_samples.all;
  source.feature_columns = of_features.all;
  source.sample_names = of_samples.ids(word_lists::hdf5_sample_prefixes, sides_differ)
                            .value_or(Annotation::numbered("s", source.samples()));
  source.feature_names = of_features.ids(word_lists::hdf5_gene_prefixes, sides_differ)
                             .value_or(Annotation::numbered("g", source.features()));
  const auto origin = [](const Annotation& names) {
    return names.name.empty() ? "numbered" : "named by " + names.name;
  };
  source.notes.push_back(fmt::format("Samples are {}, and genes are {}.",
                                     origin(source.sample_names), origin(source.feature_names)));
  return source;
}

}  // namespace cosift
