#pragma once

#include "io/hdf5/node.h"
#include "io/input/source.h"

namespace cosift {

/// Reads the on-disk layout of AnnData 0.7 and later.
std::unique_ptr<Source> open_anndata(const hdf5::Node& root);

}  // namespace cosift
