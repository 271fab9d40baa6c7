#include "io/input/source.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <utility>

#include "engine/base/error.h"
#include "io/input/formats.h"
#include "io/input/readable.h"

namespace cosift {

namespace {

Source open_hdf5(const std::string& file, const ReadOptions& options) {
  const hdf5::Node root = hdf5::Node::open(file);
  if (!options.matrix.empty()) return open_plain_hdf5(root, options);
  if (root.has("obs") || root.has("var")) return open_anndata(root, options);
  if (root.has("row_attrs") || root.has("col_attrs")) return open_loom(root, options);
  if (auto tenx = open_tenx(root)) return std::move(*tenx);
  throw input_error(
      "{} is not AnnData, 10x or loom; it holds {}. Name the expression values with --matrix.",
      root.place(), list_names(root.children()));
}

Source open_by_content(const std::string& file, const ReadOptions& options) {
  require_readable(file);
  std::string start(6, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == "MATLAB" && options.matrix.empty()) return open_matlab(file, options);
  const Names hdf5_suffixes{".h5ad", ".h5", ".hdf5", ".loom"};
  const bool named_so =
      std::ranges::count(hdf5_suffixes, std::filesystem::path(file).extension().string()) > 0;
  if (named_so || hdf5::Node::is_hdf5(file) || !options.matrix.empty())
    return open_hdf5(file, options);
  return open_text_matrix(file, options);
}

}  // namespace

RowMatrix Source::read(const Indices& samples, const Indices& features,
                       const Progress& progress) const {
  return samples_in == SamplesIn::rows ? matrix.read(samples, features, false, progress)
                                       : matrix.read(features, samples, true, progress);
}

Source open_source(const std::string& file, const ReadOptions& options) {
  Source source = open_by_content(file, options);
  if (source.samples() == 0 || (source.features() == 0 && options.needs_values)) {
    throw input_error("'{}' has {} and {}. Check how it was filtered before it was saved.", file,
                      counted(source.samples(), "sample"), counted(source.features(), "gene"));
  }
  if (!options.layer.empty() && source.format.find(options.layer) == std::string::npos) {
    throw input_error("'{}' is {}, which has no layers. Leave --layer out.", file, source.format);
  }
  if (options.samples_in && source.samples_in != *options.samples_in) {
    throw input_error("'{}' is {}, which has its samples in {}. Leave --samples-in out.", file,
                      source.format, source.samples_in == SamplesIn::rows ? "rows" : "columns");
  }
  return source;
}

}  // namespace cosift
