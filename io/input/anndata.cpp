#include "io/input/anndata.h"

#include "engine/base/error.h"
#include "io/input/dense_array.h"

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

// The annotations of one axis: obs or var.
class DataFrame {
 public:
  DataFrame(Node group, Index length) : group_(std::move(group)), length_(length) {
    if (!group_.is_group()) {
      throw input_error(
          "{} has the layout of AnnData before 0.7. Open the file in Python and write it again.",
          group_.place());
    }
  }

  Names column_names() const { return group_.text_attributes("column-order"); }

  Names index() const {
    const std::string name = group_.text_attribute("_index");
    return column(name.empty() ? "_index" : name);
  }

  Names column(const std::string& name) const {
    const Node node = group_.child(name);
    const std::string categories_of_0_7 = "__categories/" + name;
    Names values;
    if (node.has("codes")) {
      values = read_categorical(node.child("codes"), node.child("categories"));
    } else if (group_.has(categories_of_0_7)) {
      values = read_categorical(node, group_.child(categories_of_0_7));
    } else {
      values = read_values(node);
    }
    if (std::ssize(values) != length_) {
      throw input_error(
          "{} has {} entries where the matrix has {}. AnnData keeps samples in rows: check "
          "whether X was saved transposed.",
          node.place(), values.size(), length_);
    }
    return values;
  }

 private:
  Node group_;
  Index length_;
};

class AnnData final : public Source {
 public:
  AnnData(const Node& root, Node matrix)
      : matrix_(std::move(matrix)),
        obs_(root.child("obs"), samples()),
        var_(root.child("var"), features()) {}

  std::string format() const override { return "AnnData, dense " + value_type_name(matrix_); }
  Index samples() const override { return matrix_.shape()[0]; }
  Index features() const override { return matrix_.shape()[1]; }
  Names sample_names() const override { return obs_.index(); }
  Names feature_names() const override { return var_.index(); }
  Names column_names() const override { return obs_.column_names(); }
  Names column(const std::string& name) const override { return obs_.column(name); }

  RowMatrix read(const Indices& rows, const Indices& columns,
                 const Progress& progress) const override {
    return read_dense(matrix_, rows, columns, progress);
  }

 private:
  Node matrix_;
  DataFrame obs_;
  DataFrame var_;
};

}  // namespace

std::unique_ptr<Source> open_anndata(const Node& root) {
  if (!root.has("X") || !root.has("obs") || !root.has("var")) {
    throw input_error("{} is not AnnData with a matrix: it needs X, obs and var, and holds {}.",
                      root.place(), list_names(root.children()));
  }
  const Node matrix = root.child("X");
  if (matrix.is_group()) {
    throw input_error("{} is sparse, and cosift reads a dense X. Save it with X = X.toarray().",
                      matrix.place());
  }
  require_numeric_matrix(matrix);
  return std::make_unique<AnnData>(root, matrix);
}

}  // namespace cosift
