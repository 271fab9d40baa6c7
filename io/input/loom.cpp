#include <string>
#include <vector>

#include "engine/base/error.h"
#include "io/input/dense_array.h"
#include "io/input/formats.h"
#include "io/input/hdf5_annotation.h"

namespace cosift {

namespace {

// The format only recommends names for the IDs.
Annotation ids_among(const std::vector<Annotation>& annotations, const Names& usual,
                     const std::string& prefix, Index count) {
  for (const std::string& name : usual) {
    if (const auto found = find_name(names_of(annotations), name)) return annotations[*found];
  }
  return Annotation::numbered(prefix, count);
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
  source.sample_columns = hdf5_annotations(root.child("col_attrs"), source.samples());
  source.feature_columns = hdf5_annotations(root.child("row_attrs"), source.features());
  source.sample_names =
      ids_among(source.sample_columns, {"CellID", "obs_names", "cell_names", "colnames"}, "s",
                source.samples());
  source.feature_names = ids_among(source.feature_columns,
                                   {"Gene", "var_names", "gene_names", "Accession", "rownames"},
                                   "g", source.features());
  return source;
}

}  // namespace cosift
