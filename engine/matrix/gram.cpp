#include "engine/matrix/gram.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace cosift {
namespace {

// Long enough for BLAS to run at full speed, short enough to stay in cache.
constexpr Index block_length = 256;

Matrix summed_from_lower(const Communicator& comm, Matrix lower) {
  comm.stop_if_asked();
  comm.sum(entries(lower));
  lower.triangularView<Eigen::StrictlyUpper>() = lower.transpose();
  return lower;
}

}  // namespace

Matrix column_gram(const Design& design, const Vector& sample_weights) {
  Matrix gram = Matrix::Zero(design.columns(), design.columns());
  RowMajorMatrix block;
  for (Index first = 0; first < design.local_samples() && gram.size() > 0; first += block_length) {
    const Range rows{first, std::min(first + block_length, design.local_samples())};
    block.resize(rows.size(), design.columns());
    design.copy_block(rows, {0, design.columns()}, block.data());
    for (Index i = 0; i < rows.size(); ++i) block.row(i) *= std::sqrt(sample_weights[first + i]);
    gram.selfadjointView<Eigen::Lower>().rankUpdate(block.transpose());
  }
  return summed_from_lower(design.comm(), std::move(gram));
}

Matrix sample_gram(const Design& design, const Vector& column_weights) {
  Matrix gram = Matrix::Zero(design.samples(), design.samples());
  for_each_column_panel(design, [&](Range columns, RowMajorMatrix& panel) {
    const Eigen::RowVectorXd roots =
        column_weights.segment(columns.begin, columns.size()).cwiseSqrt();
    panel.array().rowwise() *= roots.array();
    gram.selfadjointView<Eigen::Lower>().rankUpdate(panel);
  });
  return summed_from_lower(design.comm(), std::move(gram));
}

void for_each_column_panel(const Design& design,
                           const std::function<void(Range, RowMajorMatrix&)>& visit) {
  const Communicator& comm = design.comm();
  const Index local = design.local_samples();
  const Indices samples_of_rank = comm.counts_of(local);
  const Index round_width = block_length * comm.size();
  std::vector<double> outgoing;
  RowMajorMatrix panel;
  for (Index first = 0; first < design.columns(); first += round_width) {
    const Index width = std::min(round_width, design.columns() - first);
    const auto columns_of = [&](int rank) {
      const Range part = block_of(width, comm.size(), rank);
      return Range{first + part.begin, first + part.end};
    };
    const Range mine = columns_of(comm.rank());
    outgoing.resize(local * width);
    Indices send_counts;
    Indices receive_counts;
    for (int rank = 0; rank < comm.size(); ++rank) {
      const Range theirs = columns_of(rank);
      design.copy_block({0, local}, theirs, outgoing.data() + local * (theirs.begin - first));
      send_counts.push_back(local * theirs.size());
      receive_counts.push_back(samples_of_rank[rank] * mine.size());
    }
    panel.resize(design.samples(), mine.size());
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
