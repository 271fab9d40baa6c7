#include "io/output/anndata_writer.h"

namespace cosift {
namespace {

hdf5::Output encoded(hdf5::Output node, const std::string& type,
                     const std::string& version = "0.2.0") {
  node.attribute("encoding-type", type).attribute("encoding-version", version);
  return node;
}

hdf5::Output data_frame(const hdf5::Output& root, const std::string& name, const Names& index) {
  hdf5::Output frame = encoded(root.group(name), "dataframe");
  frame.attribute("_index", "_index");
  encoded(frame.array("_index", index), "string-array");
  return frame;
}

}  // namespace

AnnDataWriter::AnnDataWriter(const StagedFile& file, const Names& samples, const Names& features)
    : writer_(file.path, file.shown_name),
      matrix_(encoded(
          writer_.root().create<float>("X", {std::ssize(samples), std::ssize(features)}), "array")),
      obs_(data_frame(writer_.root(), "obs", samples)),
      var_(data_frame(writer_.root(), "var", features)) {
  encoded(writer_.root(), "anndata", "0.1.0");
}

void AnnDataWriter::write_rows(Index first, std::span<const float> values) const {
  matrix_.write_rows(first, values);
}

void AnnDataWriter::add_sample_column(const std::string& name, const Labels& labels) {
  const hdf5::Output column = encoded(obs_.group(name), "categorical");
  column.flag("ordered", false);
  encoded(column.array("categories", labels.classes), "string-array");
  encoded(column.array("codes", labels.codes), "array");
  sample_columns_.push_back(name);
}

void AnnDataWriter::add_feature_column(const std::string& name, const std::vector<double>& values) {
  encoded(var_.array(name, values), "array");
  feature_columns_.push_back(name);
}

void AnnDataWriter::finish() const {
  obs_.attribute("column-order", sample_columns_);
  var_.attribute("column-order", feature_columns_);
  writer_.finish();
}

}  // namespace cosift
