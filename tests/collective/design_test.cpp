#include <utility>

#include "engine/matrix/design.h"
#include "engine/matrix/gram.h"
#include "engine/solvers/solve_plan.h"
#include "tests/support/fixtures.h"

namespace cosift::test {
namespace {

void expect_acts_as(const Design& design, const Matrix& plain, double tolerance = 1e-12) {
  const Communicator& comm = design.comm();
  const Matrix v = normal_matrix(plain.cols(), 3, 2);
  const Matrix r = normal_matrix(plain.rows(), 3, 3);
  const Vector z = r.col(0).cwiseAbs();
  const Vector w = v.col(0).cwiseAbs();
  const Matrix gram = product(plain.transpose(), z.asDiagonal() * plain);
  EXPECT_TRUE(is_near(design.times(v), my_rows(comm, product(plain, v)), tolerance));
  EXPECT_TRUE(
      is_near(design.transpose_times(my_rows(comm, r)), product(plain.transpose(), r), tolerance));
  EXPECT_TRUE(is_near(design.weighted_squares(my_rows(comm, z)), gram.diagonal(), tolerance));
  EXPECT_TRUE(is_near(column_gram(design, my_rows(comm, z)), gram, tolerance));
  EXPECT_TRUE(is_near(sample_gram(design, w), product(plain * w.asDiagonal(), plain.transpose()),
                      tolerance));
}

TEST(Design, ActsAsTheStandardisedMatrix) {
  const auto comm = Communicator::world();
  // Two rows leave some ranks with none; 300 and 600 span several blocks.
  for (const auto& [rows, columns] : {std::pair{2, 5}, {37, 11}, {300, 3}, {9, 600}}) {
    const Matrix x = normal_matrix(rows, columns, 1).array() + 2;
    for (const Samples& samples : {distribute<float>(comm, x), distribute<double>(comm, x)}) {
      expect_acts_as(Design::standardised_with_intercept(samples), standardised_with_ones(x));
    }
  }
}

TEST(Design, GivesItsProductsOverSamplesInEitherPrecision) {
  const auto comm = Communicator::world();
  // The rows leave ragged tiles, and 257 go to BLAS; the columns end in a ragged panel.
  for (const auto& [rows, columns] : {std::pair{2, 5}, {13, 1100}, {257, 530}}) {
    const Matrix x = normal_matrix(rows, columns, 1).array() + 2;
    const Design design = Design::standardised_with_intercept(distribute<float>(comm, x));
    const Matrix plain = standardised_with_ones(x);
    Vector w = normal_matrix(columns + 1, 1, 2).cwiseAbs();
    w[columns] = 1e4 * columns;  // Which must cost the features no digits.
    const Matrix gram = product(plain.leftCols(columns) * w.head(columns).asDiagonal(),
                                plain.leftCols(columns).transpose());
    const Vector f = normal_matrix(rows, 1, 3);
    const Matrix lower = normal_matrix(rows, rows, 4).triangularView<Eigen::Lower>();
    const Vector squares = product(lower, f.asDiagonal() * plain).colwise().squaredNorm();
    for (const auto& [precision, tolerance] :
         {std::pair{Precision::single, 1e-6}, {Precision::full, 1e-10}}) {
      const Matrix found = sample_gram(design, w, precision).array() - w[columns];
      EXPECT_TRUE(is_near(found, gram, tolerance)) << rows;
      EXPECT_TRUE(
          is_near(column_squares(design, my_rows(comm, f), lower, precision), squares, tolerance))
          << rows;
    }
  }
}

TEST(Design, KeepsFeaturesWhetherItPacksThemOrNot) {
  const Matrix x = normal_matrix(23, 10, 1);
  const Design all =
      Design::standardised_with_intercept(distribute<float>(Communicator::world(), x));
  for (const Indices& kept : {Indices{0, 1, 2, 4, 5, 7, 9}, Indices{3, 8}, Indices{}}) {
    expect_acts_as(all.keep(kept), standardised_with_ones(x(Eigen::indexing::all, kept)));
    EXPECT_EQ(all.keep(kept).feature_ids(), kept);
  }
  EXPECT_EQ(all.keep({1, 3, 8}).keep({2}).feature_ids(), Indices{8});
}

TEST(Design, KeepsItsDigitsWhenAMeanDwarfsItsDeviation) {
  const Matrix small = normal_matrix(64, 4, 1);
  Matrix x = small;
  x.col(1).array() += 1e6;
  x.col(2).array() -= 1e9;
  expect_acts_as(Design::standardised_with_intercept(distribute(Communicator::world(), x)),
                 standardised_with_ones(small), 1e-7);
  x.col(2) = small.col(2);
  expect_acts_as(Design::standardised_with_intercept(distribute(Communicator::world(), x)),
                 standardised_with_ones(small), 1e-10);
}

TEST(Design, StepsEndWhereAFullPassDoes) {
  const auto comm = Communicator::world();
  // Three rows can leave a rank with none; 1,500 span several flushes of the gradient on each.
  for (const Index rows : {3, 1500}) {
    Matrix x = normal_matrix(rows, 37, 1).array() + 2;
    // Three values can lie so close together that the design refuses steps.
    x.row(0).array() += 8;
    const Design design = Design::standardised_with_intercept(distribute<float>(comm, x));
    ASSERT_TRUE(allows_steps(Storage::of(design)));
    const Family family = logistic_family(comm, noisy_labels(x, 2));
    const Matrix steps = normal_matrix(design.columns(), 3, 3) / 9;
    Loss loss = family.at(design, steps.col(0));
    family.step(design, loss, steps.col(1));
    family.step(design, loss, steps.col(2));
    const Loss full = family.at(design, steps.rowwise().sum());
    EXPECT_NEAR(loss.value, full.value, 1e-5 * full.value);
    EXPECT_TRUE(is_near(loss.gradient, full.gradient, 1e-5));
    EXPECT_TRUE(is_near(loss.margins, full.margins, 1e-5));
  }
}

TEST(Design, PassesWithSeveralColumnsMatchThePlainProducts) {
  const auto comm = Communicator::world();
  // The last shape spans several blocks of rows on each rank.
  for (const auto& [rows, columns] : {std::pair{3, 5}, {300, 1100}}) {
    Matrix x = normal_matrix(rows, columns, 1).cwiseMax(0);
    x.row(0).array() += 4;
    const Matrix plain = standardised_with_ones(x);
    const Matrix v = normal_matrix(columns + 1, 7, 2) / 9;
    const Matrix offsets = normal_matrix(rows, 7, 3);
    const Matrix margins = offsets + product(plain, v);
    const Matrix gradient = product(plain.transpose(), tied_residuals(margins));
    for (const Samples& samples : {distribute<float>(comm, x), distribute_sparse(comm, x)}) {
      const Design design = Design::standardised_with_intercept(samples);
      const auto loss_at = [&](const Matrix& point) {
        Loss found{0, 0 * v, my_rows(comm, offsets), 0 * my_rows(comm, offsets)};
        design.add_pass(Precision::full, point, tied_rule, found);
        return found;
      };
      const Loss loss = loss_at(v);
      EXPECT_NEAR(loss.value, tied_loss(margins), 1e-12 * loss.value);
      EXPECT_TRUE(is_near(loss.margins, my_rows(comm, margins), 1e-12));
      EXPECT_TRUE(is_near(loss.gradient, gradient, 1e-12));
      EXPECT_TRUE(is_near(design.times(v), my_rows(comm, product(plain, v)), 1e-12));
      EXPECT_TRUE(is_near(design.transpose_times(loss.residuals), gradient, 1e-12));
      if (samples.matrix.is_sparse()) continue;
      Loss stepped = loss_at(v / 2);
      design.add_pass(Precision::single, v / 2, tied_rule, stepped);
      EXPECT_TRUE(is_near(stepped.gradient, gradient, 1e-5));
    }
  }
}

TEST(Design, ActsOnAFilledViewAsOnAFilledCopy) {
  const auto comm = Communicator::world();
  Matrix x = normal_matrix(37, 11, 1).cwiseMax(0);
  const Vector fill = normal_matrix(11, 1, 2);
  Matrix gappy = x;
  for (Index i = 0; i < x.rows(); i += 2) {
    gappy(i, i % 11) = NAN;
    x(i, i % 11) = fill[i % 11];
  }
  for (Samples samples : {distribute<float>(comm, gappy), distribute_sparse(comm, gappy)}) {
    samples.matrix = samples.matrix.filled(to_list(fill));
    const Design design = Design::standardised_with_intercept(samples);
    expect_acts_as(design, standardised_with_ones(x));
    const Indices packed{0, 4};
    expect_acts_as(design.keep(packed), standardised_with_ones(x(Eigen::indexing::all, packed)));
  }
}

TEST(Design, AllowsStepsOnlyWhereSinglePrecisionKeepsItsDigits) {
  const auto comm = Communicator::world();
  const Matrix x = normal_matrix(16, 4, 1);
  const auto allows = [](const Samples& samples) {
    return allows_steps(Storage::of(Design::standardised_with_intercept(samples)));
  };
  EXPECT_TRUE(allows(distribute<float>(comm, x)));
  EXPECT_FALSE(allows(distribute<double>(comm, x)));
  EXPECT_FALSE(allows(distribute_sparse(comm, x)));
  EXPECT_FALSE(allows(distribute<float>(comm, x.array() + 1000)));
  EXPECT_FALSE(allows(distribute<float>(comm, x * 1e-20)));
  EXPECT_FALSE(allows(distribute<float>(comm, x * 1e20)));
}

TEST(Design, SetsAsideFeaturesThatAreConstantInItsRowsAndReadsNoOthers) {
  const auto comm = Communicator::world();
  Matrix x = normal_matrix(12, 4, 1);
  x.col(1).setConstant(0.1);
  x.row(0).setConstant(NAN);
  const Samples all = distribute(comm, x);
  const Index first = comm.share_of(12).begin;
  const Design design = Design::standardised_with_intercept(
      all.subset(where(all.local_count(), [&](Index i) { return first + i > 0; })));
  EXPECT_EQ(design.feature_ids(), (Indices{0, 2, 3}));
  EXPECT_TRUE(is_near(design.weighted_squares(Vector::Ones(design.local_samples())),
                      Vector::Constant(4, 11), 1e-13));
}

}  // namespace
}  // namespace cosift::test
