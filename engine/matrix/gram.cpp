#include "engine/matrix/gram.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace cosift {
namespace {

// Long enough for BLAS to run at full speed, short enough to stay in cache.
constexpr Index block_length = 256;
// In single precision, so many blocks are added up before their sum goes to double.
constexpr Index blocks_a_sum = 16;

Matrix summed_from_lower(const Communicator& comm, Matrix lower) {
  comm.sum(entries(lower));
  lower.triangularView<Eigen::StrictlyUpper>() = lower.transpose();
  return lower;
}

// Each block's products are added up in double, whatever T is.
template <class T>
Matrix local_column_gram(const Design& design, const Vector& roots) {
  using Square = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  constexpr Index rows_a_sum = blocks_a_sum * block_length;
  const Index columns = design.columns();
  Matrix gram = Matrix::Zero(columns, columns);
  Square part = Square::Zero(columns, columns);
  Square block;
  for (Index first = 0; first < roots.size() && columns > 0; first += block_length) {
    const Range rows{first, std::min(first + block_length, roots.size())};
    block.resize(columns, rows.size());
    design.copy_block(rows, {0, columns}, block.data(), {.rows = &roots});
    part.template selfadjointView<Eigen::Lower>().rankUpdate(block);
    if (rows.end % rows_a_sum != 0 && rows.end < roots.size()) continue;
    gram += part.template cast<double>();
    part.setZero();
  }
  return gram;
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
  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> narrow;
  Eigen::MatrixXf part;
  if (precision == Precision::single) part.setZero(gram.rows(), gram.cols());
  Index panels = 0;
  const auto add_narrow = [&] {
    part.selfadjointView<Eigen::Lower>().rankUpdate(narrow);
    if (++panels % blocks_a_sum != 0) return;
    gram += part.cast<double>();
    part.setZero();
  };
  const auto add = [&](Range /*columns*/, RowMajorMatrix& panel) {
    if (precision == Precision::full) {
      gram.selfadjointView<Eigen::Lower>().rankUpdate(panel);
      return;
    }
    narrow = panel.cast<float>();
    add_narrow();
  };
  if (precision == Precision::single && design.comm().size() == 1) {
    // With no panel to send, none need be made in double.
    for (Index first = 0; first < design.columns(); first += block_length) {
      const Range columns{first, std::min(first + block_length, design.columns())};
      narrow.resize(gram.rows(), columns.size());
      design.copy_block({0, gram.rows()}, columns, narrow.data(), {.columns = &roots});
      add_narrow();
    }
  } else {
    for_each_column_panel(design, add, {.columns = &roots});
  }
  if (precision == Precision::single) gram += part.cast<double>();
  return summed_from_lower(design.comm(), std::move(gram));
}

void for_each_column_panel(const Design& design,
                           const std::function<void(Range, RowMajorMatrix&)>& visit,
                           Factors factors) {
  const Communicator& comm = design.comm();
  const Index local = design.local_samples();
  const Indices samples_of_rank = comm.counts_of(local);
  const Index round_width = block_length * comm.size();
  std::vector<double> outgoing;
  RowMajorMatrix panel;
  for (Index first = 0; first < design.columns(); first += round_width) {
    const Index width = std::min(round_width, design.columns() - first);
    const auto columns_of = [&](int rank) {
      return Range{first + std::min(rank * block_length, width),
                   first + std::min((rank + 1) * block_length, width)};
    };
    const Range mine = columns_of(comm.rank());
    panel.resize(design.samples(), mine.size());
    if (comm.size() == 1) {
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
    comm.all_to_all(outgoing, send_counts, entries(panel), receive_counts);
    if (mine.size() > 0) visit(mine, panel);
  }
}

Vector column_quadratics(const Design& design, const Matrix& m) {
  Vector forms = Vector::Zero(design.columns());
  for_each_column_panel(design, [&](Range columns, RowMajorMatrix& panel) {
    forms.segment(columns.begin, columns.size()) = panel.cwiseProduct(m * panel).colwise().sum();
  });
  design.comm().sum(entries(forms));
  return forms;
}

}  // namespace cosift
