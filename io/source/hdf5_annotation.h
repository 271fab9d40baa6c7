#pragma once

#include <string>
#include <vector>

#include "io/hdf5/node.h"
#include "io/source/source.h"

namespace cosift {

/// A list of one value for each of `length` samples or features, checked when it is read.
Annotation hdf5_annotation(std::string name, const hdf5::Node& list, Index length);

/// Those of a group's datasets that are such lists.
std::vector<Annotation> hdf5_annotations(const hdf5::Node& group, Index length);

/// Refuses `values`, read from `node`, unless there are `length` of them.
Names require_length(Names values, const hdf5::Node& node, Index length);

}  // namespace cosift
