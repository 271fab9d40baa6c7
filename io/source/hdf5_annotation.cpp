#include "io/source/hdf5_annotation.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"

namespace cosift {

Names require_length(Names values, const hdf5::Node& node, Index length) {
  if (std::ssize(values) == length) return values;
  throw input_error(
      "{} has {} entries where the matrix has {}. The file is inconsistent: write it again.",
      node.place(), values.size(), length);
}

Annotation hdf5_annotation(std::string name, const hdf5::Node& list, Index length) {
  return {std::move(name), [list, length] { return require_length(list.texts(), list, length); }};
}

std::vector<Annotation> hdf5_annotations(const hdf5::Node& group, Index length) {
  std::vector<Annotation> annotations;
  for (const std::string& name : group.children()) {
    const hdf5::Node node = group.child(name);
    if (node.kind() != hdf5::ValueKind::other && node.size() == length &&
        std::ranges::count(node.shape(), length) > 0) {
      annotations.push_back(hdf5_annotation(name, node, length));
    }
  }
  return annotations;
}

}  // namespace cosift
