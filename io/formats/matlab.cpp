#include <matio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "engine/base/error.h"
#include "io/formats/formats.h"
#include "io/source/dense_array.h"
#include "io/source/sparse_array.h"
#include "io/text/readable.h"

namespace cosift {

namespace {

using Variable = std::shared_ptr<matvar_t>;

// The k-th of some stored values, whatever their type.
double value_at(const void* data, matio_types type, std::size_t k) {
  const auto as = [&]<class T>(T /*kind*/) {
    return static_cast<double>(static_cast<const T*>(data)[k]);
  };
  switch (type) {
    case MAT_T_DOUBLE:
      return as(double{});
    case MAT_T_SINGLE:
      return as(float{});
    case MAT_T_INT8:
      return as(std::int8_t{});
    case MAT_T_UINT8:
      return as(std::uint8_t{});
    case MAT_T_INT16:
      return as(std::int16_t{});
    case MAT_T_UINT16:
      return as(std::uint16_t{});
    case MAT_T_INT32:
      return as(std::int32_t{});
    case MAT_T_UINT32:
      return as(std::uint32_t{});
    case MAT_T_INT64:
      return as(std::int64_t{});
    default:
      return as(std::uint64_t{});
  }
}

[[noreturn]] void refuse_kind(const std::string& file, const std::string& name) {
  throw input_error("'{}': {} is not a matrix of real numbers. Save it as one.", file, name);
}

// Versions 5 to 7.
class MatFile {
 public:
  explicit MatFile(std::string file) : file_(std::move(file)) {
    require_whole();
    // The message is const only in newer versions of matio.
    Mat_LogInitFunc("cosift", [](int /*level*/, auto* /*message*/) {});
    handle_.reset(Mat_Open(file_.c_str(), MAT_ACC_RDONLY), [](mat_t* open) {
      if (open != nullptr) Mat_Close(open);
    });
    if (!handle_) refuse_damaged("its header");
  }

  // The variable without its values, or null if there is none.
  Variable describe(const std::string& name) const {
    constexpr double most_values_a_byte = 2000;  // Beyond what deflate can pack.
    Variable found(Mat_VarReadInfo(handle_.get(), name.c_str()), Mat_VarFree);
    if (!found) return nullptr;
    if (found->rank != 2 || found->isComplex != 0 || found->class_type < MAT_C_SPARSE ||
        found->class_type > MAT_C_UINT64) {
      refuse_kind(file_, name);
    }
    const double cells = real(found->dims[0]) * real(found->dims[1]);
    if (cells > (found->class_type == MAT_C_SPARSE ? 1000 : 1) * most_values_a_byte *
                    real(std::filesystem::file_size(file_)))
      refuse_damaged(name);
    return found;
  }

  // Calls `visit` with the row, column and value of each stored entry.
  template <class Visit>
  void for_each_entry(const std::string& name, Visit visit) const {
    const Variable whole(Mat_VarRead(handle_.get(), name.c_str()), Mat_VarFree);
    if (!whole || whole->data == nullptr) refuse_damaged(name);
    const std::size_t rows = whole->dims[0];
    const auto* sparse =
        whole->class_type == MAT_C_SPARSE ? static_cast<const mat_sparse_t*>(whole->data) : nullptr;
    if (sparse != nullptr && sparse->njc != whole->dims[1] + 1) refuse_damaged(name);
    for (std::size_t j = 0; j < whole->dims[1]; ++j) {
      if (sparse == nullptr) {
        for (std::size_t i = 0; i < rows; ++i)
          visit(i, j, value_at(whole->data, whole->data_type, j * rows + i));
        continue;
      }
      for (std::size_t k = sparse->jc[j]; k < sparse->jc[j + 1]; ++k) {
        if (k >= sparse->nir || k >= sparse->ndata || sparse->ir[k] >= rows) refuse_damaged(name);
        visit(sparse->ir[k], j, value_at(sparse->data, whole->data_type, k));
      }
    }
  }

 private:
  // matio reads past the end of a file without a word. After the header, each variable begins with
  // its type and its length, in the byte order that the header's last two bytes show.
  void require_whole() const {
    constexpr Index header_bytes = 128;
    std::ifstream stream(file_, std::ios::binary);
    std::array<char, 8> tag{};
    if (!stream.seekg(header_bytes - 2).read(tag.data(), 2)) refuse_damaged("its header");
    // The HDF5 part of a version 7.3 file is absent.
    if (first_bytes(file_, 10) == "MATLAB 7.3") refuse_damaged("all but its header");
    const bool is_big_endian = tag[0] == 'M';
    const auto size = static_cast<Index>(std::filesystem::file_size(file_));
    for (Index end = header_bytes; end < size;) {
      stream.seekg(end).read(tag.data(), tag.size());
      Index length = 0;
      for (int k = 0; k < 4; ++k)
        length = 256 * length + static_cast<unsigned char>(tag[is_big_endian ? 4 + k : 7 - k]);
      if (stream && length == 0) return;  // Padding.
      end += std::ssize(tag) + length;
      if (end > size) refuse_damaged("the end of its last variable");
    }
  }

  [[noreturn]] void refuse_damaged(const std::string& part) const {
    throw input_error("'{}' is truncated or damaged: {} cannot be read. Copy or save it again.",
                      file_, part);
  }

  std::string file_;
  std::shared_ptr<mat_t> handle_;
};

template <class T>
RowMatrix read_as(const MatFile& file, const std::string& name, const matvar_t& x,
                  const Indices& rows, const Indices& columns, bool transposed) {
  const auto row_place = places_among(rows, static_cast<Index>(x.dims[0]));
  const auto column_place = places_among(columns, static_cast<Index>(x.dims[1]));
  const RowMatrix matrix = RowMatrix::allocate<T>(std::ssize(transposed ? columns : rows),
                                                  std::ssize(transposed ? rows : columns));
  const std::span<T> out = matrix.values<T>();
  std::ranges::fill(out, 0);
  file.for_each_entry(name, [&](std::size_t row, std::size_t column, double value) {
    const Index i = row_place[row];
    const Index j = column_place[column];
    if (i >= 0 && j >= 0)
      out[transposed ? j * matrix.columns() + i : i * matrix.columns() + j] = static_cast<T>(value);
  });
  return matrix;
}

std::optional<StoredMatrix> matrix_in(const MatFile& mat, const std::string& name) {
  const Variable x = mat.describe(name);
  if (!x) return std::nullopt;
  const bool wide =
      x->class_type != MAT_C_SINGLE && (x->class_type < MAT_C_INT8 || x->class_type > MAT_C_UINT16);
  return StoredMatrix{static_cast<Index>(x->dims[0]),
                      static_cast<Index>(x->dims[1]),
                      "",
                      wide ? 8 : 4,
                      {},
                      [=](const Indices& rows, const Indices& columns, bool transposed,
                          const Progress& /*progress*/) {
                        return (wide ? read_as<double> : read_as<float>)(mat, name, *x, rows,
                                                                         columns, transposed);
                      }};
}

// Version 7.3 is HDF5, which matio would lock. It holds each dense matrix transposed.
std::optional<StoredMatrix> matrix_in(const hdf5::Node& root, const std::string& name) {
  if (!root.has(name)) return std::nullopt;
  const hdf5::Node node = root.child(name);
  if (const Indices rows = node.integer_attributes("MATLAB_sparse"); !rows.empty())
    return sparse_array(node, {rows[0], node.child("jc").size() - 1}, /*by_row=*/false, "ir", "jc");
  if (node.kind() == hdf5::ValueKind::other || node.text_attribute("MATLAB_class") == "char" ||
      node.has_attribute("MATLAB_object_decode"))
    refuse_kind(root.file(), name);
  StoredMatrix matrix = dense_array(node);
  std::swap(matrix.rows, matrix.columns);
  matrix.read = [stored = std::move(matrix.read)](const Indices& rows, const Indices& columns,
                                                  bool transposed, const Progress& progress) {
    return stored(columns, rows, !transposed, progress);
  };
  return matrix;
}

Names labels_in(const StoredMatrix& y) {
  Names labels(y.rows * y.columns, "0");
  y.read(sequence(y.rows), sequence(y.columns), y.rows > 1, {})
      .for_each_stored(0, [&](Index i, double value) {
        labels[i] = std::isnan(value) ? "" : number_text(value);
      });
  return labels;
}

}  // namespace

Source open_matlab(const std::string& file, const ReadOptions& options) {
  const auto matrix = [&](const std::string& name) {
    return hdf5::Node::is_hdf5(file) ? matrix_in(hdf5::Node::open(file), name)
                                     : matrix_in(MatFile(file), name);
  };
  const std::optional<StoredMatrix> x = matrix("X");
  if (!x)
    throw input_error(
        "'{}' has no variable X, or is truncated. Save the expression values as X and the classes "
        "as Y.",
        file);
  Source source{"MATLAB", *x, options.samples_in.value_or(SamplesIn::rows)};
  if (const std::optional<StoredMatrix> y = matrix("Y")) {
    const Index length = std::max(y->rows, y->columns);
    if (!options.samples_in && length != source.samples()) {
      source.samples_in = SamplesIn::columns;
      source.notes.emplace_back("Samples are in columns, going by the length of Y.");
    }
    if (length != source.samples() || std::min(y->rows, y->columns) != 1) {
      throw input_error("'{}': Y is {} by {} and X is {} by {}. Y needs one class for each sample.",
                        file, y->rows, y->columns, x->rows, x->columns);
    }
    source.sample_columns.push_back(Annotation::of("Y", labels_in(*y)));
  }
  source.sample_names = Annotation::numbered("s", source.samples());
  source.feature_names = Annotation::numbered("g", source.features());
  return source;
}

}  // namespace cosift
