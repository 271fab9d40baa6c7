#pragma once

#include <optional>
#include <string>

#include "io/hdf5/node.h"
#include "io/source/source.h"

namespace cosift {

// One reader a format, each in the file of its name.

/// AnnData 0.7 and later.
Source open_anndata(const hdf5::Node& root, const ReadOptions& options);
/// Cell Ranger's feature-barcode matrices, in both layouts. Nothing if this is neither.
std::optional<Source> open_tenx(const hdf5::Node& root);
Source open_tenx_group(const hdf5::Node& group);
/// Its folder of a Matrix Market file and two lists of names, or that file. Also the like
/// from STARsolo and Parse Biosciences.
Source open_tenx_folder(const std::string& path, const ReadOptions& options);
Source open_loom(const hdf5::Node& root, const ReadOptions& options);
/// The dataset that --matrix names, with the lists of names beside it.
Source open_plain_hdf5(const hdf5::Node& root, const ReadOptions& options);
/// X, and Y if there is one.
Source open_matlab(const std::string& file, const ReadOptions& options);
/// Delimited text, worksheets, GCT, and GEO's series matrices and DataSets.
Source open_text_matrix(const std::string& file, const ReadOptions& options);

}  // namespace cosift
