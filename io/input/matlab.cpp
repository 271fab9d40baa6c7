#include <matio.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "engine/base/error.h"
#include "io/hdf5/handle.h"
#include "io/input/formats.h"
#include "io/input/source.h"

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

class MatFile {
 public:
  explicit MatFile(std::string file) : file_(std::move(file)) {
    hdf5::initialise();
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
      throw input_error("'{}': {} is not a matrix of real numbers. Save it as one.", file_, name);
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
  [[noreturn]] void refuse_damaged(const std::string& part) const {
    throw input_error("'{}' is truncated or damaged: {} cannot be read. Copy or save it again.",
                      file_, part);
  }

  std::string file_;
  std::shared_ptr<mat_t> handle_;
};

template <class T>
RowMatrix read_as(const MatFile& file, const matvar_t& x, const Indices& rows,
                  const Indices& columns, bool transposed) {
  const auto row_place = places_among(rows, static_cast<Index>(x.dims[0]));
  const auto column_place = places_among(columns, static_cast<Index>(x.dims[1]));
  const RowMatrix matrix = RowMatrix::allocate<T>(std::ssize(transposed ? columns : rows),
                                                  std::ssize(transposed ? rows : columns));
  const std::span<T> out = matrix.values<T>();
  std::ranges::fill(out, 0);
  file.for_each_entry("X", [&](std::size_t row, std::size_t column, double value) {
    const Index i = row_place[row];
    const Index j = column_place[column];
    if (i >= 0 && j >= 0)
      out[transposed ? j * matrix.columns() + i : i * matrix.columns() + j] = static_cast<T>(value);
  });
  return matrix;
}

}  // namespace

Source open_matlab(const std::string& file, const ReadOptions& options) {
  const MatFile mat(file);
  const Variable x = mat.describe("X");
  if (!x)
    throw input_error(
        "'{}' has no variable X, or is truncated. Save the expression values as X and the classes "
        "as Y.",
        file);
  const bool wide =
      x->class_type != MAT_C_SINGLE && (x->class_type < MAT_C_INT8 || x->class_type > MAT_C_UINT16);
  Source source{"MATLAB",
                {static_cast<Index>(x->dims[0]),
                 static_cast<Index>(x->dims[1]),
                 "",
                 wide ? 8 : 4,
                 {},
                 [=](const Indices& rows, const Indices& columns, bool transposed,
                     const Progress& /*progress*/) {
                   return (wide ? read_as<double> : read_as<float>)(mat, *x, rows, columns,
                                                                    transposed);
                 }},
                options.samples_in.value_or(SamplesIn::rows)};
  if (const Variable y = mat.describe("Y")) {
    Names labels(y->dims[0] * y->dims[1], "0");
    mat.for_each_entry("Y", [&](std::size_t i, std::size_t j, double value) {
      labels[i + j] = std::isnan(value) ? "" : number_text(value);
    });
    if (!options.samples_in && std::ssize(labels) != source.samples()) {
      source.samples_in = SamplesIn::columns;
      source.notes.emplace_back("Samples are in columns, going by the length of Y.");
    }
    if (std::ssize(labels) != source.samples() || std::min(y->dims[0], y->dims[1]) != 1) {
      throw input_error("'{}': Y is {} by {} and X is {} by {}. Y needs one class for each sample.",
                        file, y->dims[0], y->dims[1], x->dims[0], x->dims[1]);
    }
    source.sample_columns.push_back(Annotation::of("Y", labels));
  }
  source.sample_names = Annotation::numbered("s", source.samples());
  source.feature_names = Annotation::numbered("g", source.features());
  return source;
}

}  // namespace cosift
