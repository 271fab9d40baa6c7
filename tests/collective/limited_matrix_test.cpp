#include "engine/matrix/integer/limited_matrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "engine/matrix/partition.h"
#include "tests/support/whole_cohort.h"

namespace cosift::test {
namespace {

using Eigen::indexing::all;

Matrix plainly_limited(Matrix x) {
  const double limit = std::max(2.5, std::sqrt(x.rows()) / 6);
  for (auto column : x.colwise()) {
    column.array() -= column.mean();
    column = (column * std::sqrt(x.rows()) / column.norm()).cwiseMin(limit).cwiseMax(-limit);
    column.array() -= column.mean();
  }
  return x;
}

struct Products {
  Matrix times;
  Matrix transposed;
};

// Of the even columns, in one pass with other vectors for all columns. `v` and `r` are rounded.
Products products_of(const Samples& samples, int digits, Matrix& v, Matrix& whole_r) {
  const Communicator& comm = samples.comm;
  const LimitedMatrix z(samples, column_moments(samples), digits);
  CentredGenes genes = z.centred(samples.features, Matrix::Ones(samples.local_count(), 1))[0];
  CentredGenes even = genes.keep(where(genes.size(), [](Index j) { return j % 2 == 0; }));
  z.share_passes(std::array{&genes, &even}, 1);
  SampleTable rounded(Matrix(whole_r(sequence(comm.share_of(whole_r.rows())), all)));
  Matrix other_v = Matrix::Ones(genes.size(), 1);
  SampleTable other_r = z.table(1);
  SampleTable product = z.table(v.cols());
  z.times({{{&genes, &other_v, &other_r}, {&even, &v, &product}}});
  Products products{whole_r, {}};
  z.transpose_times({{{&genes, &other_v, &other_r}, {&even, &products.transposed, &rounded}}});
  const Matrix times = product.get({0, product.rows()});
  const Matrix r = rounded.get({0, rounded.rows()});
  for (Index k = 0; k < v.cols(); ++k) {
    products.times.col(k) = gather_samples(comm, times.col(k));
    whole_r.col(k) = gather_samples(comm, r.col(k));
  }
  return products;
}

TEST(LimitedMatrix, MultipliesAsAPlainOneAndExactlyAlikeInAnyStorageOnAnyRanks) {
  for (const auto [rows, columns, vectors] :
       {std::array<Index, 3>{3, 1, 1}, {33, 9, 2}, {70, 530, 7}, {2100, 20, 45}}) {
    WholeCohort cohort =
        WholeCohort::of(OutcomeKind::continuous, 0, rows, std::max<Index>(columns, 9));
    // So far from zero, the grid computes in double.
    cohort.x.col(0).setLinSpaced(rows == 33 ? 1e6 : 5, rows == 33 ? 1e6 + 1 : 6);
    cohort.x(1, 8) = -1e4;
    cohort.x = Matrix(cohort.x.leftCols(columns).cast<float>().cast<double>());
    const Matrix z = plainly_limited(cohort.x)(all, Eigen::seq(0, columns - 1, 2));
    for (const int digits : {1, 2}) {
      const Matrix first_v =
          Vector::LinSpaced(z.cols() * vectors, 1, 99).array().sin().reshaped(z.cols(), vectors);
      const Matrix first_r =
          Vector::LinSpaced(rows * vectors, 1, 999).array().cos().reshaped(rows, vectors);
      Matrix v = first_v;
      Matrix r = first_r;
      const Products alone = products_of(cohort.on(Communicator::self()).samples, digits, v, r);
      const double error = digits == 1 ? 5e-3 : 2e-6;
      EXPECT_LT((v - first_v).norm() + (r - first_r).norm(), error * (v.norm() + r.norm()));
      EXPECT_LT((alone.times - product(z, v)).norm(),
                error * z.norm() * v.norm() / std::sqrt(z.cols()));
      EXPECT_LT((alone.transposed - product(z.transpose(), r)).norm(),
                error * z.norm() * r.norm() / std::sqrt(rows));
      for (const bool sparse : {false, true}) {
        v = first_v;
        r = first_r;
        const Products together =
            products_of(cohort.on(Communicator::world(), sparse).samples, digits, v, r);
        EXPECT_EQ(together.times, alone.times);
        EXPECT_EQ(together.transposed, alone.transposed);
      }
    }
  }
}

TEST(IntegerMatrix, SumsTheLargestNumbersWithoutOverflow) {
  constexpr Index size = 1100;
  WholeCohort cohort = WholeCohort::of(OutcomeKind::continuous, 0, size, size);
  cohort.x.setConstant(-3);
  for (const bool sparse : {false, true}) {
    const Samples samples = cohort.on(Communicator::self(), sparse).samples;
    const auto all_at = [](float value) { return std::vector(size, value); };
    const IntegerGrid grid{
        IntegerGrid::Scales<float>{all_at(0), all_at(680), all_at(-2040), all_at(0)}};
    IntegerMatrix matrix(samples, std::make_shared<const IntegerGrid>(grid), 0);
    matrix.hold(samples.features);
    ShortMatrix vectors = IntegerMatrix::vectors(size, 5);
    vectors.topRows(size).setConstant(kernels::integer::largest_entry);
    const Matrix expected = Matrix::Constant(size, 5, -2040.0 * 4096 * size);
    EXPECT_EQ(matrix.times(samples.features, vectors), expected);
    EXPECT_EQ(matrix.transpose_times(samples.features, vectors), expected);
  }
}

}  // namespace
}  // namespace cosift::test
