#include "engine/matrix/integer_matrix.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace cosift {
namespace {

namespace integer = kernels::integer;

using ShortTable = Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// A block's sums stay in the second-level cache. At a power of two its columns would collide there.
constexpr Index block_height = 31 * integer::row_multiple;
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

}  // namespace

IntegerMatrix::IntegerMatrix(Samples samples, std::shared_ptr<const IntegerGrid> grid, int digit)
    : samples_(std::move(samples)), grid_(std::move(grid)), digit_(digit) {
  for (Index first = 0; first < samples_.local_count(); first += block_height) {
    const Range rows{first, std::min(first + block_height, samples_.local_count())};
    blocks_.push_back({rows, padded(rows.size(), integer::row_multiple)});
    if (samples_.matrix.is_sparse()) fill_sparse(blocks_.back());
  }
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

std::span<const Index> IntegerMatrix::rows_of(const Block& block) const {
  return std::span(samples_.rows).subspan(block.rows.begin, block.rows.size());
}

void IntegerMatrix::fill_sparse(Block& block) const {
  const RowMatrix& matrix = samples_.matrix;
  block.starts.resize(matrix.columns() + 1);
  for (const Index row : rows_of(block))
    matrix.for_each_stored(row, [&](Index j, double /*value*/) { ++block.starts[j + 1]; });
  std::partial_sum(block.starts.begin(), block.starts.end(), block.starts.begin());
  block.entries.resize(block.starts.back());
  std::vector<std::uint32_t> next = block.starts;
  const auto fill = [&](const auto& scales) {
    std::uint32_t place = 0;
    for (const Index row : rows_of(block)) {
      matrix.for_each_stored(row, [&](Index j, auto value) {
        const std::uint32_t whole = digit_ == 0 ? scales.template digit_of<0>(j, value)
                                                : scales.template digit_of<1>(j, value);
        block.entries[next[j]++] = place << 16 | (whole & 0xffff);
      });
      ++place;
    }
  };
  std::visit(fill, grid_->scales);
}

void IntegerMatrix::hold(const Indices& columns) {
  const RowMatrix& matrix = samples_.matrix;
  if (matrix.is_sparse() || blocks_.empty() || columns.empty()) return;
  if (blocks_.back().values != nullptr &&
      std::ranges::all_of(columns, [&](Index j) { return places_[j] >= 0; }))
    return;
  const Index width = std::ssize(columns);
  const auto most_rows = static_cast<Index>(allowance(real(matrix.bytes())) / real(2 * width));
  const Index rows = std::min(most_rows, blocks_.back().rows.begin + blocks_.back().height);
  dense_values_.reset();
  dense_values_ = allocate_shorts(rows * width);
  if (rows < blocks_.back().rows.begin + blocks_.back().height && !remade_)
    remade_ = allocate_shorts(block_height * piece_width);
  places_ = places_among(columns, matrix.columns());
  for (Block& block : blocks_) {
    block.values = nullptr;
    if (block.rows.begin + block.height > rows) continue;
    block.values = dense_values_.get() + block.rows.begin * width;
    for (Index first = 0; first < width; first += piece_width) {
      grid_->write_columns(matrix, rows_of(block), stretch_of(columns, first, piece_width), digit_,
                           block.values + first * block.height, block.height);
    }
  }
}

// Calls `visit` with each tile, its first row, and its first position among the columns.
template <class Visit>
void IntegerMatrix::for_each_dense_tile(const Indices& columns, Direction direction,
                                        Visit visit) const {
  std::array<const std::int16_t*, tile_width> starts{};
  const auto in_turn = [&](Index count, Index size, auto take) {
    const Index parts = (count + size - 1) / size;
    for (Index k = 0; k < parts; ++k)
      take((direction == Direction::forwards ? k : parts - 1 - k) * size);
  };
  in_turn(std::ssize(blocks_), 1, [&](Index number) {
    const Block& block = blocks_[number];
    in_turn(std::ssize(columns), piece_width, [&](Index left) {
      const std::span<const Index> piece = stretch_of(columns, left, piece_width);
      if (block.values == nullptr)
        grid_->write_columns(samples_.matrix, rows_of(block), piece, digit_, remade_.get(),
                             block.height);
      in_turn(std::ssize(piece), tile_width, [&](Index first) {
        const Index width = std::min(tile_width, std::ssize(piece) - first);
        for (Index j = 0; j < padded(width, integer::column_multiple); ++j) {
          const Index own = first + std::min(j, width - 1);
          starts[j] = block.values == nullptr ? remade_.get() + own * block.height
                                              : block.values + places_[piece[own]] * block.height;
        }
        visit(integer::DenseTile{starts.data(), width, block.height}, block.rows.begin,
              left + first);
      });
    });
  });
}

// Turns a few vectors at a time into the tables that the sparse kernels want, and back.
template <class Product>
Matrix IntegerMatrix::by_sparse_tables(const ShortMatrix& in, Index length, Product product) const {
  Matrix out(length, in.cols());
  for (Index first = 0; first < in.cols(); first += integer::widest_table) {
    const Index count = std::min(integer::widest_table, in.cols() - first);
    const Index width = padded(count, integer::table_multiple);
    ShortTable table = ShortTable::Zero(in.rows(), integer::row_length(width));
    for (Index i = 0; i < in.rows(); i += integer::row_multiple) {
      for (Index k = 0; k < count; ++k)
        table.col(integer::place_in_row(k)).segment<integer::row_multiple>(i) =
            in.col(first + k).segment<integer::row_multiple>(i);
    }
    RowMajorMatrix sums = RowMajorMatrix::Zero(length, width);
    for (const Block& block : blocks_) product(block, table, sums);
    // In strips that stay in the first-level cache.
    constexpr Index strip = 64;
    for (Index i = 0; i < length; i += strip) {
      const Index rows = std::min(strip, length - i);
      out.block(i, first, rows, count) = sums.block(i, 0, rows, count);
    }
  }
  return out;
}

Matrix IntegerMatrix::times(const Indices& columns, const ShortMatrix& v) const {
  const Index rows = samples_.local_count();
  if (samples_.matrix.is_sparse()) {
    const std::vector<Range> stretches = safe_stretches(v, std::ssize(columns));
    return by_sparse_tables(v, rows, [&](const Block& block, const ShortTable& table, auto& sums) {
      for (const Range some : stretches) {
        integer::add_product(
            {block.entries.data(), block.starts.data(),
             std::span(columns).subspan(some.begin, some.size()), block.rows.size()},
            sums.cols(), &table(some.begin, 0), &sums(block.rows.begin, 0));
      }
    });
  }
  Matrix out = Matrix::Zero(padded(rows, integer::row_multiple), v.cols());
  if (out.size() == 0) return out.topRows(rows);
  for_each_dense_tile(
      columns, Direction::forwards, [&](const integer::DenseTile& tile, Index row, Index first) {
        integer::add_product(tile, v.cols(), {&v(first, 0), v.rows()}, {&out(row, 0), out.rows()});
      });
  return out.topRows(rows);
}

Matrix IntegerMatrix::transpose_times(const Indices& columns, const ShortMatrix& r) const {
  const Index width = std::ssize(columns);
  if (samples_.matrix.is_sparse()) {
    return by_sparse_tables(r, width, [&](const Block& block, const ShortTable& table, auto& sums) {
      integer::add_transposed(
          {block.entries.data(), block.starts.data(), columns, block.rows.size()}, sums.cols(),
          &table(block.rows.begin, 0), sums.data());
    });
  }
  Matrix out = Matrix::Zero(width, r.cols());
  if (out.size() == 0) return out;
  // The two products alternate, so each starts with what the other left in cache.
  for_each_dense_tile(
      columns, Direction::backwards, [&](const integer::DenseTile& tile, Index row, Index first) {
        integer::add_transposed(tile, r.cols(), {&r(row, 0), r.rows()}, {&out(first, 0), width});
      });
  return out;
}

Vector IntegerMatrix::column(Index j) const {
  Vector values = Vector::Zero(padded(samples_.local_count(), integer::row_multiple));
  if (samples_.matrix.is_sparse()) {
    for (const Block& block : blocks_) {
      for (std::uint32_t k = block.starts[j]; k < block.starts[j + 1]; ++k)
        values[block.rows.begin + (block.entries[k] >> 16)] =
            static_cast<std::int16_t>(block.entries[k]);
    }
  } else {
    for_each_dense_tile({j}, Direction::forwards,
                        [&](const integer::DenseTile& tile, Index row, Index /*first*/) {
                          std::copy_n(tile.columns[0], tile.height, &values[row]);
                        });
  }
  return values.head(samples_.local_count());
}

}  // namespace cosift
