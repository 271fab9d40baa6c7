#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/output/anndata_writer.h"
#include "io/source/dense_array.h"
#include "io/source/hdf5_annotation.h"
#include "io/source/sparse_array.h"

namespace cosift {
namespace {

using hdf5::Node;

// A plain array, or a nullable one: its values and a mask of the missing.
Names read_values(const Node& node) {
  if (!node.is_group()) return node.texts();
  Names values = node.child("values").texts();
  const std::vector<int> missing = node.child("mask").numbers<int>();
  for (std::size_t i = 0; i < std::min(values.size(), missing.size()); ++i) {
    if (missing[i] != 0) values[i].clear();
  }
  return values;
}

Names read_categorical(const Node& codes, const Node& categories) {
  const Names levels = read_values(categories);
  Names values;
  for (const Index code : codes.numbers<Index>()) {
    if (code >= std::ssize(levels)) {
      throw input_error("{} has the code {}, but there are {} categories. Write the file again.",
                        codes.place(), code, levels.size());
    }
    values.push_back(code < 0 ? "" : levels[code]);
  }
  return values;
}

// AnnData 0.7 keeps the levels apart. So does SeuratDisk, but without an attribute that says so.
bool has_levels_apart(const Node& frame, const std::string& name) {
  return frame.has("__categories") && frame.child("__categories").has(name);
}

Names read_column(const Node& frame, const std::string& name) {
  const Node node = frame.child(name);
  if (node.has("codes")) return read_categorical(node.child("codes"), node.child("categories"));
  if (has_levels_apart(frame, name))
    return read_categorical(node, frame.child("__categories/" + name));
  return read_values(node);
}

std::string index_name(const Node& frame) {
  if (!frame.is_group()) {
    throw input_error(
        "{} has the layout of AnnData before 0.7. Open the file in Python and write it again.",
        frame.place());
  }
  const std::string name = frame.text_attribute("_index");
  return name.empty() ? "_index" : name;
}

Index frame_length(const Node& frame) {
  const Node index = frame.child(index_name(frame));
  return (index.is_group() ? index.child(index.has("codes") ? "codes" : "values") : index)
      .checked_size();
}

Annotation column_of(const Node& frame, const std::string& name) {
  Annotation column{name, [frame, name] {
                      return require_length(read_column(frame, name), frame.child(name),
                                            frame_length(frame));
                    }};
  const bool has_codes = frame.has(name) && frame.child(name).has("codes");
  column.is_categorical = has_codes || (frame.has(name) && has_levels_apart(frame, name));
  if (!column.is_categorical) return column;
  column.levels = [frame, name, has_codes] {
    return read_values(has_codes ? frame.child(name).child("categories")
                                 : frame.child("__categories/" + name));
  };
  return column;
}

std::vector<Annotation> columns_of(const Node& frame) {
  std::vector<Annotation> columns;
  for (const std::string& name : frame.text_attributes("column-order")) {
    if (name != AnnDataWriter::original_names) columns.push_back(column_of(frame, name));
  }
  return columns;
}

StoredMatrix matrix_at(const Node& node) {
  if (!node.is_group()) return dense_array(node);
  const bool is_legacy = node.has_attribute("h5sparse_format");
  const std::string encoding = node.text_attribute(is_legacy ? "h5sparse_format" : "encoding-type");
  if (!encoding.starts_with("csr") && !encoding.starts_with("csc")) {
    throw input_error(
        "{} has the encoding '{}', which is neither csr_matrix nor csc_matrix. Write the file "
        "again.",
        node.place(), encoding);
  }
  return sparse_array(node, node.integer_attributes(is_legacy ? "h5sparse_shape" : "shape"),
                      encoding.starts_with("csr"));
}

std::string matrix_path(const Node& root, const std::string& layer) {
  Names layers = root.has("layers") ? root.child("layers").children() : Names();
  if (std::ranges::count(layers, layer) > 0) return "layers/" + layer;
  if (root.has("raw") && root.child("raw").has("X")) layers.emplace_back("raw");
  if (std::ranges::count(layers, layer) > 0) return "raw/X";
  if (root.has("X") && (layer.empty() || layer == "X")) return "X";
  throw input_error("{} has no {}.{} With ⟦layer⟧ it offers: {}.", root.place(),
                    layer.empty() ? "X" : "layer '" + layer + "'", did_you_mean(layer, layers),
                    list_names(layers));
}

}  // namespace

Source open_anndata(const Node& root, const ReadOptions& options) {
  const std::string path = matrix_path(root, options.layer);
  const Node obs = root.child("obs");
  const Node var = root.child(path == "raw/X" ? "raw/var" : "var");
  Source source{options.layer.empty() ? "AnnData" : "AnnData layer " + options.layer,
                matrix_at(root.child(path))};
  const std::pair named(frame_length(obs), frame_length(var));
  if (named != std::pair(source.samples(), source.features())) {
    source.samples_in = SamplesIn::columns;
    source.warnings.push_back(fmt::format(
        "{} is stored transposed, going by the lengths of obs and var, and was read so.",
        root.child(path).place()));
  }
  if (named != std::pair(source.samples(), source.features())) {
    throw input_error(
        "{} is {} by {}, but obs has {} entries and var has {}. The file is inconsistent: write it "
        "again.",
        root.child(path).place(), source.matrix.rows, source.matrix.columns, named.first,
        named.second);
  }
  source.sample_names = column_of(obs, index_name(obs));
  source.feature_names =
      column_of(var, var.has(AnnDataWriter::original_names) ? AnnDataWriter::original_names
                                                            : index_name(var));
  source.sample_columns = columns_of(obs);
  source.feature_columns = columns_of(var);
  return source;
}

}  // namespace cosift
