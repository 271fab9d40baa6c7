#include "engine/matrix/integer/integer_matrix.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/matrix/integer/sample_table.h"

namespace cosift {
namespace {

namespace integer = kernels::integer;

using ShortTable = Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// A block's sums stay in the second-level cache. At a power of two its columns would collide there.
constexpr Index block_height = 31 * integer::row_multiple;
static_assert(block_height % SampleTable::row_multiple == 0);
constexpr Index tile_width = integer::most_products;

Index padded(Index count, Index multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// Memory gives rows quickly only in long stretches, so a dense block is made in wider pieces.
constexpr Index piece_width = 16 * tile_width;

std::span<const Index> stretch_of(std::span<const Index> columns, Index first, Index most) {
  return columns.subspan(first, std::min(most, std::ssize(columns) - first));
}

std::shared_ptr<std::int16_t> allocate_shorts(Index count) {
  return std::static_pointer_cast<std::int16_t>(allocate_bytes(count * sizeof(std::int16_t)));
}

// Cuts the rows of V into stretches whose products with any row of A fit in 32 bits.
std::vector<Range> safe_stretches(const ShortMatrix& v, Index length) {
  std::vector<Range> stretches;
  Index room = 0;
  for (Index first = 0; first < length; first += tile_width) {
    const Index rows = std::min(tile_width, length - first);
    const Index load = v.middleRows(first, rows).cast<int>().cwiseAbs().colwise().sum().maxCoeff();
    if (stretches.empty() || load > room) {
      stretches.push_back({first, first});
      room = integer::most_products * integer::largest_entry;
    }
    stretches.back().end += rows;
    room -= load;
  }
  return stretches;
}

double dense_allowance(double matrix_bytes) {
  return matrix_bytes / 4 + 100e6;
}

Index height_of(Range block) {
  return padded(block.size(), integer::row_multiple);
}

// The sparse kernels take a few vectors at a time.
std::vector<Range> table_columns(Index vectors) {
  std::vector<Range> all;
  for (Index first = 0; first < vectors; first += integer::widest_table)
    all.push_back({first, std::min(first + integer::widest_table, vectors)});
  return all;
}

Index table_width(Range vectors) {
  return padded(vectors.size(), integer::table_multiple);
}

// Some rows of those, as the kernels want them.
ShortTable table_of(const ShortMatrix& in, Range rows, Range vectors) {
  ShortTable table = ShortTable::Zero(height_of(rows), integer::row_length(table_width(vectors)));
  for (Index i = 0; i < table.rows(); i += integer::row_multiple) {
    for (Index k = 0; k < vectors.size(); ++k)
      table.col(integer::place_in_row(k)).segment<integer::row_multiple>(i) =
          in.col(vectors.begin + k).segment<integer::row_multiple>(rows.begin + i);
  }
  return table;
}

void copy_sums(const RowMajorMatrix& sums, Range vectors, Matrix& out) {
  // In strips that stay in the first-level cache.
  constexpr Index strip = 64;
  for (Index i = 0; i < sums.rows(); i += strip) {
    const Index rows = std::min(strip, sums.rows() - i);
    out.block(i, vectors.begin, rows, vectors.size()) = sums.block(i, 0, rows, vectors.size());
  }
}

}  // namespace

IntegerMatrix::IntegerMatrix(Samples samples, std::shared_ptr<const IntegerGrid> grid, int digit,
                             Index room)
    : samples_(std::move(samples)), grid_(std::move(grid)), digit_(digit), room_(room) {
  for (Index first = 0; first < samples_.local_count(); first += block_height)
    blocks_.push_back({first, std::min(first + block_height, samples_.local_count())});
  if (samples_.matrix.is_sparse())
    sparse_ = std::make_unique<SparseColumns>(samples_, blocks_, *grid_, digit, room);
}

double IntegerMatrix::bytes_for(bool is_sparse, double rows, double columns, double matrix_bytes) {
  return is_sparse ? matrix_bytes * 4 / 6 + 4 * columns * rows / block_height
                   : std::min(2 * rows * columns, dense_allowance(matrix_bytes));
}

double IntegerMatrix::streaming_bytes(bool is_sparse, double row_bytes) {
  return is_sparse ? block_height * row_bytes + 2 * ScratchArray::block_bytes
                   : sizeof(std::int16_t) * block_height * piece_width;
}

ShortMatrix IntegerMatrix::vectors(Index length, Index count) {
  return ShortMatrix::Zero(padded(length, integer::row_multiple), count);
}

Index IntegerMatrix::cost_of_column(Index vectors) const {
  // Reading it costs about as much as so many vectors; a sparse one's, once for each table.
  constexpr Index dense_reading = 4;
  constexpr Index sparse_reading = 24;
  if (!samples_.matrix.is_sparse()) return dense_reading + vectors;
  return padded(vectors, integer::widest_table) / integer::widest_table * sparse_reading +
         padded(vectors, integer::table_multiple);
}

std::span<const Index> IntegerMatrix::rows_of(Index block) const {
  return std::span(samples_.rows).subspan(blocks_[block].begin, blocks_[block].size());
}

void IntegerMatrix::hold(const Indices& columns) {
  if (blocks_.empty() || columns.empty() || columns == held_) return;
  if (kept_blocks_ == std::ssize(blocks_) && std::ranges::includes(held_, columns)) return;
  held_ = columns;
  if (sparse_) return sparse_->hold(columns);
  const RowMatrix& matrix = samples_.matrix;
  const Index width = std::ssize(columns);
  const double bytes = matrix.scratch() ? real(room_) : dense_allowance(real(matrix.bytes()));
  const Index all_rows = blocks_.back().begin + height_of(blocks_.back());
  const Index rows = std::min(static_cast<Index>(bytes / real(2 * width)), all_rows);
  kept_blocks_ = rows == all_rows ? std::ssize(blocks_) : rows / block_height;
  kept_.reset();
  kept_ = allocate_shorts(rows * width);
  if (rows < all_rows && !remade_) remade_ = allocate_shorts(block_height * piece_width);
  places_ = places_among(columns, matrix.columns());
  for (Index block = 0; block < kept_blocks_; ++block) {
    const Index height = height_of(blocks_[block]);
    for (Index first = 0; first < width; first += piece_width) {
      grid_->write_columns(matrix, rows_of(block), stretch_of(columns, first, piece_width), digit_,
                           kept_.get() + blocks_[block].begin * width + first * height, height);
    }
  }
}

// Calls `visit` with each tile of a block, and its first position among the columns.
template <class Visit>
void IntegerMatrix::for_each_dense_tile(Index block, const Indices& columns, Direction direction,
                                        Visit visit) const {
  std::array<const std::int16_t*, tile_width> starts{};
  const auto in_turn = [&](Index count, Index size, auto take) {
    const Index parts = (count + size - 1) / size;
    for (Index k = 0; k < parts; ++k)
      take((direction == Direction::forwards ? k : parts - 1 - k) * size);
  };
  const Index height = height_of(blocks_[block]);
  const bool is_kept = block < kept_blocks_;
  const Index top = blocks_[block].begin * std::ssize(held_);
  in_turn(std::ssize(columns), piece_width, [&](Index left) {
    const std::span<const Index> piece = stretch_of(columns, left, piece_width);
    if (!is_kept)
      grid_->write_columns(samples_.matrix, rows_of(block), piece, digit_, remade_.get(), height);
    in_turn(std::ssize(piece), tile_width, [&](Index first) {
      const Index width = std::min(tile_width, std::ssize(piece) - first);
      for (Index j = 0; j < padded(width, integer::column_multiple); ++j) {
        const Index own = first + std::min(j, width - 1);
        starts[j] = is_kept ? kept_.get() + top + places_[piece[own]] * height
                            : remade_.get() + own * height;
      }
      visit(integer::DenseTile{starts.data(), width, height}, left + first);
    });
  });
}

void IntegerMatrix::times(const Indices& columns, const ShortMatrix& v,
                          const std::function<void(Range, Matrix&)>& take) const {
  const std::vector<Range> groups = table_columns(sparse_ ? v.cols() : 0);
  const std::vector<Range> stretches = safe_stretches(v, groups.empty() ? 0 : std::ssize(columns));
  std::vector<ShortTable> tables;
  for (const Range vectors : groups) tables.push_back(table_of(v, {0, v.rows()}, vectors));
  Matrix out;
  RowMajorMatrix sums;
  for (Index block = 0; block < std::ssize(blocks_); ++block) {
    out.setZero(height_of(blocks_[block]), v.cols());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      sums.setZero(blocks_[block].size(), table_width(groups[g]));
      for (const Range some : stretches) {
        integer::add_product(
            sparse_->tile(block, std::span(columns).subspan(some.begin, some.size())), sums.cols(),
            &tables[g](some.begin, 0), sums.data());
      }
      copy_sums(sums, groups[g], out);
    }
    if (!sparse_ && v.cols() > 0) {
      for_each_dense_tile(block, columns, Direction::forwards,
                          [&](const integer::DenseTile& tile, Index first) {
                            integer::add_product(tile, v.cols(), {&v(first, 0), v.rows()},
                                                 {out.data(), out.rows()});
                          });
    }
    out.conservativeResize(blocks_[block].size(), Eigen::NoChange);
    take(blocks_[block], out);
  }
}

Matrix IntegerMatrix::times(const Indices& columns, const ShortMatrix& v) const {
  Matrix out(samples_.local_count(), v.cols());
  times(columns, v,
        [&](Range rows, Matrix& sums) { out.middleRows(rows.begin, rows.size()) = sums; });
  return out;
}

Matrix IntegerMatrix::sparse_transpose_times(const Indices& columns, const ShortMatrix& r) const {
  const std::vector<Range> groups = table_columns(r.cols());
  std::vector<RowMajorMatrix> sums;
  for (const Range vectors : groups)
    sums.emplace_back(RowMajorMatrix::Zero(std::ssize(columns), table_width(vectors)));
  for (Index block = 0; block < std::ssize(blocks_); ++block) {
    for (std::size_t g = 0; g < groups.size(); ++g) {
      integer::add_transposed(sparse_->tile(block, columns), sums[g].cols(),
                              table_of(r, blocks_[block], groups[g]).data(), sums[g].data());
    }
  }
  Matrix out(std::ssize(columns), r.cols());
  for (std::size_t g = 0; g < groups.size(); ++g) copy_sums(sums[g], groups[g], out);
  return out;
}

Matrix IntegerMatrix::transpose_times(const Indices& columns, const ShortMatrix& r) const {
  if (sparse_) return sparse_transpose_times(columns, r);
  Matrix out = Matrix::Zero(std::ssize(columns), r.cols());
  // The two products alternate, so each starts with what the other left in cache. A file is quicker
  // to read forwards.
  const bool is_streamed = samples_.matrix.scratch() && kept_blocks_ < std::ssize(blocks_);
  for (Index k = 0; k < std::ssize(blocks_) && out.size() > 0; ++k) {
    const Index block = is_streamed ? k : std::ssize(blocks_) - 1 - k;
    for_each_dense_tile(
        block, columns, Direction::backwards, [&](const integer::DenseTile& tile, Index first) {
          integer::add_transposed(tile, r.cols(), {&r(blocks_[block].begin, 0), r.rows()},
                                  {&out(first, 0), out.rows()});
        });
  }
  return out;
}

Vector IntegerMatrix::column(Index j) const {
  Vector values = Vector::Zero(padded(samples_.local_count(), integer::row_multiple));
  for (Index block = 0; block < std::ssize(blocks_); ++block) {
    double* const own = &values[blocks_[block].begin];
    if (!sparse_) {
      for_each_dense_tile(block, {j}, Direction::forwards,
                          [&](const integer::DenseTile& tile, Index /*first*/) {
                            std::copy_n(tile.columns[0], tile.height, own);
                          });
      continue;
    }
    const integer::SparseTile tile = sparse_->tile(block, {});
    for (std::uint32_t k = tile.starts[j]; k < tile.starts[j + 1]; ++k)
      own[tile.entries[k] >> 16] = static_cast<std::int16_t>(tile.entries[k]);
  }
  return values.head(samples_.local_count());
}

}  // namespace cosift
