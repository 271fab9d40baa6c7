#include "io/formats/open_source.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/tables/non_genes.h"
#include "io/tables/table_annotations.h"
#include "io/text/lines.h"
#include "io/text/readable.h"

namespace cosift {

namespace {

Source open_hdf5(const std::string& file, const ReadOptions& options) {
  const hdf5::Node root = hdf5::Node::open(file);
  if (!options.matrix.empty()) return open_plain_hdf5(root, options);
  if (root.has("obs") || root.has("var")) return open_anndata(root, options);
  if (root.has("row_attrs") || root.has("col_attrs")) return open_loom(root, options);
  if (root.has("assays") && root.has("cell.names")) {
    throw input_error(
        "{} is a Seurat object. Convert it in R with SeuratDisk::Convert(FILE, dest = \"h5ad\").",
        root.place());
  }
  if (auto tenx = open_tenx(root)) return std::move(*tenx);
  throw input_error(
      "{} is not AnnData, 10x or loom; it holds {}. Name the expression values with ⟦matrix⟧.",
      root.place(), list_names(root.children()));
}

bool is_matrix_market(const std::string& file) {
  const Names first = Lines(file).peek(1);
  return !first.empty() && lower_case(first[0].substr(0, 14)) == "%%matrixmarket";
}

Source open_by_content(const std::string& file, const ReadOptions& options) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) return open_tenx_folder(file, options);
  if (is_workbook(file)) return open_text_matrix(file, options);
  if (first_bytes(file, 6) == "MATLAB" && options.matrix.empty()) return open_matlab(file, options);
  const Names hdf5_suffixes{".h5ad", ".h5", ".hdf5", ".loom"};
  const bool named_so =
      std::ranges::count(hdf5_suffixes, std::filesystem::path(file).extension().string()) > 0;
  if (named_so || hdf5::Node::is_hdf5(file) || !options.matrix.empty())
    return open_hdf5(file, options);
  return is_matrix_market(file) ? open_tenx_folder(file, options) : open_text_matrix(file, options);
}

}  // namespace

Source open_source(const std::string& file, const ReadOptions& options) {
  Source source =
      options.in_memory != nullptr ? *options.in_memory : open_by_content(file, options);
  if (source.features() == 0 && options.needs_values && source.format == "GEO series matrix") {
    throw input_error(
        "'{}' describes samples and holds no values, as is usual for RNA-seq. Download the counts "
        "among the series' supplementary files, and give this file as ⟦samples⟧.",
        file);
  }
  set_aside_non_genes(source, options);
  // The reader of text tables has done so already.
  if (!source.goes_by_sheet) set_aside_by_name(source, options);
  if (source.samples() == 0 || (source.features() == 0 && options.needs_values)) {
    throw input_error("'{}' has {} and {}. Check how it was filtered before it was saved.", file,
                      counted(source.samples(), "sample"), counted(source.features(), "gene"));
  }
  if (!options.layer.empty() && !source.format.ends_with(" layer " + options.layer)) {
    throw input_error("'{}' is {}, which has no layers. Leave ⟦layer⟧ out.", file, source.format);
  }
  if (!options.matrix.empty() && source.format.ends_with(" MTX"))
    throw input_error("'{}' is a folder with one matrix. Leave ⟦matrix⟧ out.", file);
  if (options.samples_in && source.samples_in != *options.samples_in) {
    throw input_error("'{}' is {}, which has its samples in {}. Leave ⟦samples-in⟧ out.", file,
                      source.format, source.samples_in == SamplesIn::rows ? "rows" : "columns");
  }
  return source;
}

}  // namespace cosift
