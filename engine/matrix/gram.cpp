#include "engine/matrix/gram.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/matrix/row_products.h"

namespace cosift {
namespace {

// Long enough for BLAS to run at full speed, short enough to stay in cache.
constexpr Index block_length = 256;
// The same bytes, in single precision.
template <class T>
constexpr Index panel_width = block_length * sizeof(double) / sizeof(T);
// In single precision, so many blocks are added up before their sum goes to double.
constexpr Index blocks_a_sum = 16;

// Up to so many rows, a panel in single precision stays in the second-level cache.
constexpr Index most_rows_in_place = 256;

template <class T>
using Square = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Panel = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix summed_from_lower(const Communicator& comm, Matrix lower) {
  comm.sum(entries(lower));
  lower.triangularView<Eigen::StrictlyUpper>() = lower.transpose();
  return lower;
}

// Each block's products are added up in double, whatever T is.
template <class T>
Matrix local_column_gram(const Design& design, const Vector& roots) {
  constexpr Index rows_a_sum = blocks_a_sum * block_length;
  const Index columns = design.columns();
  Matrix gram = Matrix::Zero(columns, columns);
  Square<T> part;
  Square<T> block;
  for (Index first = 0; first < roots.size() && columns > 0; first += block_length) {
    const Range rows{first, std::min(first + block_length, roots.size())};
    block.resize(columns, rows.size());
    design.copy_block(rows, {0, columns}, block.data(), {.rows = &roots});
    if constexpr (std::is_same_v<T, double>) {
      gram.selfadjointView<Eigen::Lower>().rankUpdate(block);
    } else {
      if (first % rows_a_sum == 0) part.setZero(columns, columns);
      part.template selfadjointView<Eigen::Lower>().rankUpdate(block);
      if (rows.end % rows_a_sum == 0 || rows.end == roots.size())
        gram += part.template cast<double>();
    }
  }
  return gram;
}

// Collective. Deals some columns out to the ranks a panel at a time, so that no second copy of X is
// held. `visit` gets its columns for all samples, may overwrite them, and must not communicate. The
// panels are the same at any rank count, so their rounding is too.
template <class T>
void for_each_panel(const Design& design, Range all,
                    const std::function<void(Range, Panel<T>&)>& visit, Factors factors) {
  const Communicator& comm = design.comm();
  const Index local = design.local_samples();
  const Indices samples_of_rank = comm.counts_of(local);
  const Index round_width = panel_width<T> * comm.size();
  std::vector<double> outgoing;
  Panel<double> incoming;
  Panel<T> panel;
  for (Index first = all.begin; first < all.end; first += round_width) {
    const Index width = std::min(round_width, all.end - first);
    const auto columns_of = [&](int rank) {
      return Range{first + std::min(rank * panel_width<T>, width),
                   first + std::min((rank + 1) * panel_width<T>, width)};
    };
    const Range mine = columns_of(comm.rank());
    if (comm.size() == 1) {
      panel.resize(local, mine.size());
      design.copy_block({0, local}, mine, panel.data(), factors);
      visit(mine, panel);
      continue;
    }
    outgoing.resize(local * width);
    Indices send_counts;
    Indices receive_counts;
    for (int rank = 0; rank < comm.size(); ++rank) {
      const Range theirs = columns_of(rank);
      design.copy_block({0, local}, theirs, outgoing.data() + local * (theirs.begin - first),
                        factors);
      send_counts.push_back(local * theirs.size());
      receive_counts.push_back(samples_of_rank[rank] * mine.size());
    }
    incoming.resize(design.samples(), mine.size());
    comm.all_to_all(outgoing, send_counts, entries(incoming), receive_counts);
    if constexpr (std::is_same_v<T, double>) {
      panel.swap(incoming);
    } else {
      panel = incoming.cast<T>();
    }
    if (mine.size() > 0) visit(mine, panel);
  }
}

// Collective. Gives `visit` panels of either type. The fixed terms stay in double: their priors are
// so wide that their rounding would swamp the features.
template <class Visit>
void for_each_panel_in(Precision precision, const Design& design, Visit visit, Factors factors) {
  const Index narrow = precision == Precision::single ? design.features() : 0;
  if (narrow > 0) for_each_panel<float>(design, {0, narrow}, visit, factors);
  for_each_panel<double>(design, {narrow, design.columns()}, visit, factors);
}

// Overwrites B with LB. Eigen's product would copy B twice. In column-major terms this is B' ←
// B'L'.
template <class T>
void multiply_by_lower(const Square<T>& lower, Panel<T>& b) {
  int rows = static_cast<int>(b.cols());
  int columns = static_cast<int>(b.rows());
  const T one = 1;
  if constexpr (std::is_same_v<T, double>) {
    dtrmm_("R", "L", "T", "N", &rows, &columns, &one, lower.data(), &columns, b.data(), &rows);
  } else {
    strmm_("R", "L", "T", "N", &rows, &columns, &one, lower.data(), &columns, b.data(), &rows);
  }
}

}  // namespace

Matrix column_gram(const Design& design, const Vector& sample_weights, Precision precision) {
  const Vector roots = sample_weights.cwiseSqrt();
  return summed_from_lower(design.comm(), precision == Precision::full
                                              ? local_column_gram<double>(design, roots)
                                              : local_column_gram<float>(design, roots));
}

Matrix sample_gram(const Design& design, const Vector& column_weights, Precision precision) {
  Matrix gram = Matrix::Zero(design.samples(), design.samples());
  const Vector roots = column_weights.cwiseSqrt();
  Square<float> part;
  const auto add = [&]<class T>(Range /*columns*/, Panel<T>& panel) {
    if constexpr (std::is_same_v<T, double>) {
      gram.selfadjointView<Eigen::Lower>().rankUpdate(panel);
    } else if (gram.rows() <= most_rows_in_place) {
      kernels::add_row_products(entries(panel), gram);
    } else {
      part.resize(gram.rows(), gram.cols());
      part.triangularView<Eigen::Lower>().setZero();
      part.selfadjointView<Eigen::Lower>().rankUpdate(panel);
      gram.triangularView<Eigen::Lower>() += part.cast<double>();
    }
  };
  for_each_panel_in(precision, design, add, {.columns = &roots});
  return summed_from_lower(design.comm(), std::move(gram));
}

Vector column_squares(const Design& design, const Vector& row_factors, const Matrix& lower,
                      Precision precision) {
  Vector squares = Vector::Zero(design.columns());
  const Square<float> narrow =
      precision == Precision::single ? lower.cast<float>().eval() : Square<float>();
  const auto measure = [&]<class T>(Range columns, Panel<T>& panel) {
    multiply_by_lower(std::get<const Square<T>&>(std::tie(lower, narrow)), panel);
    for (const auto& row : panel.rowwise())
      squares.segment(columns.begin, columns.size()) += row.cwiseAbs2().template cast<double>();
  };
  for_each_panel_in(precision, design, measure, {.rows = &row_factors});
  design.comm().sum(entries(squares));
  return squares;
}

Vector column_quadratics(const Design& design, const Matrix& m) {
  Vector forms = Vector::Zero(design.columns());
  const auto measure = [&](Range columns, Panel<double>& panel) {
    forms.segment(columns.begin, columns.size()) = panel.cwiseProduct(m * panel).colwise().sum();
  };
  for_each_panel<double>(design, {0, design.columns()}, measure, {});
  design.comm().sum(entries(forms));
  return forms;
}

}  // namespace cosift
