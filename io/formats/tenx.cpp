#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/source/hdf5_annotation.h"
#include "io/source/sparse_array.h"

namespace cosift {

// Cell Ranger 2 has a group for each genome; from 3 on there is one group, `matrix`.

std::optional<Source> open_tenx(const hdf5::Node& root) {
  Names groups = root.children();
  std::erase_if(groups, [&](const std::string& name) { return !root.child(name).has("barcodes"); });
  if (groups.empty()) return std::nullopt;
  if (groups.size() > 1) {
    throw input_error("{} has several genomes ({}). Choose one with ⟦matrix⟧.", root.place(),
                      list_names(groups));
  }
  return open_tenx_group(root.child(groups[0]));
}

Source open_tenx_group(const hdf5::Node& group) {
  const bool from_3_on = group.has("features");
  Source source{from_3_on ? "10x v3" : "10x v2",
                sparse_array(group, group.child("shape").numbers<Index>(), /*by_row=*/false),
                SamplesIn::columns};
  const Index features = source.features();
  source.sample_names = hdf5_annotation("barcodes", group.child("barcodes"), source.samples());
  source.feature_names =
      hdf5_annotation("name", group.child(from_3_on ? "features/name" : "gene_names"), features);
  source.feature_columns = from_3_on
                               ? hdf5_annotations(group.child("features"), features)
                               : std::vector{hdf5_annotation("id", group.child("genes"), features)};
  return source;
}

}  // namespace cosift
