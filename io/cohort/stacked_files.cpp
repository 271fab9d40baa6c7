#include "io/cohort/stacked_files.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "engine/base/error.h"
#include "io/formats/open_source.h"
#include "io/source/sparse_rows.h"

namespace cosift {
namespace {

class FileStack {
 public:
  FileStack(std::vector<FilePart> parts, ReadOptions options)
      : parts_(std::move(parts)), options_(std::move(options)) {
    options_.progress = {};
    Index sparse_samples = 0;
    for (const FilePart& part : parts_) {
      starts_.push_back(starts_.back() + part.shape.samples);
      if (part.shape.sparse_values >= 0) sparse_samples += part.shape.samples;
      is_wide_ = is_wide_ || part.shape.value_bytes > 4;
    }
    is_sparse_ = 2 * sparse_samples >= starts_.back();
  }

  // All but the means to read it.
  StoredMatrix described() const {
    StoredMatrix matrix{starts_.back(), std::ssize(parts_[0].places),
                        is_sparse_ ? "sparse" : "dense", is_wide_ ? 8 : 4};
    if (is_sparse_) matrix.sparse_values = most_values(sequence(matrix.rows), matrix.columns);
    return matrix;
  }

  RowMatrix read(const Indices& rows, const Indices& columns, const Progress& progress) {
    if (!is_wide_) {
      RowMatrix matrix = read_as<float>(rows, columns, progress);
      // Large whole numbers show only as they are read.
      if (!is_wide_) return matrix;
    }
    return read_as<double>(rows, columns, progress);
  }

 private:
  Index most_values(const Indices& rows, Index width) const {
    const Indices cuts = positions_in(rows, starts_);
    Index most = 0;
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      const Index cells = (cuts[p + 1] - cuts[p]) * width;
      const Index stored = parts_[p].shape.sparse_values;
      most += stored < 0 ? cells : std::min(cells, stored);
    }
    return most;
  }

  const Source& opened(std::size_t p) {
    if (open_ && open_part_ == p) return *open_;
    open_.reset();
    const auto& [path, shape, places] = parts_[p];
    options_.samples_in = shape.samples_in;
    Source source = open_source(path, options_);
    if (source.samples() != shape.samples || source.features() != shape.features) {
      throw input_error(
          "'{}' has changed during the run, or is not the same file on all nodes. Put it on a "
          "shared file system, and run again.",
          path);
    }
    open_part_ = p;
    return open_.emplace(std::move(source));
  }

  // Row by row. Stops at a file that needs more precision than T has.
  template <class T, class Visit>
  void for_each_entry(const Indices& rows, const Indices& columns, const Progress& progress,
                      Visit visit) {
    const Indices cuts = positions_in(rows, starts_);
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      Indices own = pick(rows, sequence({cuts[p], cuts[p + 1]}));
      if (own.empty()) continue;
      for (Index& row : own) row -= starts_[p];
      const Indices places = pick(parts_[p].places, columns);
      Indices order = sequence(std::ssize(columns));
      std::ranges::sort(order, {}, [&](Index k) { return places[k]; });
      const RowMatrix piece =
          opened(p).read(own, pick(places, order),
                         progress.between(real(cuts[p]) / real(rows.size()),
                                          real(cuts[p + 1]) / real(rows.size())));
      if (piece.is_double() && sizeof(T) < sizeof(double)) {
        is_wide_ = true;
        return;
      }
      for (Index i = 0; i < piece.rows(); ++i) {
        piece.for_each_stored(i, [&](Index j, double value) {
          if (value != 0) visit(cuts[p] + i, order[j], static_cast<T>(value));
        });
      }
    }
  }

  template <class T>
  RowMatrix read_as(const Indices& rows, const Indices& columns, const Progress& progress) {
    const Index width = std::ssize(columns);
    if (is_sparse_) {
      return sparse_from_rows<T>(std::ssize(rows), width, most_values(rows, width), progress,
                                 [&](const Progress& shown, auto visit) {
                                   for_each_entry<T>(rows, columns, shown, visit);
                                 });
    }
    RowMatrix matrix = RowMatrix::allocate<T>(std::ssize(rows), width);
    const auto values = matrix.values<T>();
    std::ranges::fill(values, T{0});
    for_each_entry<T>(rows, columns, progress,
                      [&](Index i, Index j, T value) { values[i * width + j] = value; });
    return matrix;
  }

  std::vector<FilePart> parts_;
  ReadOptions options_;
  Indices starts_{0};
  bool is_sparse_ = false;
  bool is_wide_ = false;
  std::optional<Source> open_;
  std::size_t open_part_ = 0;
};

}  // namespace

std::vector<FilePart> parts_from_root(const Communicator& comm, std::vector<FilePart> parts) {
  parts.resize(comm.from_root(parts.size()));
  for (FilePart& part : parts)
    part = {comm.from_root(part.path), comm.from_root(part.shape), comm.from_root(part.places)};
  return parts;
}

StoredMatrix stacked_files(std::vector<FilePart> parts, ReadOptions options) {
  const auto stack = std::make_shared<FileStack>(std::move(parts), std::move(options));
  StoredMatrix matrix = stack->described();
  matrix.read = [stack](const Indices& rows, const Indices& columns, bool transposed,
                        const Progress& progress) {
    if (transposed) throw std::logic_error("stacked files have their samples in rows");
    return stack->read(rows, columns, progress);
  };
  return matrix;
}

}  // namespace cosift
