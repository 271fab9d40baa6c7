#include "engine/models/few_samples.h"

#include <utility>

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/models/projection.h"
#include "engine/solvers/cholesky.h"

namespace cosift {

SampleNeighbours sample_neighbours(const Design& design, const Params& params) {
  const Index count = params.integer("neighbours");
  require_neighbours(design.samples(), count, count);
  Matrix gram = sample_gram(design, Vector::Ones(design.columns()));
  Neighbours neighbours = nearest_by_gram(gram, count);
  return {std::move(gram), std::move(neighbours)};
}

TargetRegression::TargetRegression(const Design& design, Vector penalties)
    : design_(design), penalties_(std::move(penalties)) {
  Matrix system = sample_gram(design, penalties_.cwiseInverse());
  system.diagonal().array() += 1;
  leftover_ = Cholesky(std::move(system)).inverse();
}

Matrix TargetRegression::weights(const Matrix& f) const {
  return design_.transpose_times(local_rows(design_, leftover_ * f)).array().colwise() /
         penalties_.array();
}

Matrix local_rows(const Design& design, Matrix all) {
  const Range mine = local_range(design.comm(), design.local_samples());
  design.comm().broadcast(entries(all));
  return all.middleRows(mine.begin, mine.size());
}

double quadratic_form(const Matrix& m, const Matrix& f) {
  return f.cwiseProduct(m * f).sum();
}

}  // namespace cosift
