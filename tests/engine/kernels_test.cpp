#include <hwy/targets.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "engine/matrix/block_pass.h"
#include "engine/matrix/kernels.h"
#include "tests/support/sparse_floats.h"

namespace cosift::test {
namespace {

struct Case {
  kernels::Rows rows;
  Matrix plain;  // What the kernel should see.
};

// Every instruction set that this processor has, at sizes around the tile and vector widths, in
// both precisions and sparse, with and without a shift or gaps, on every other row of the storage.
void for_each_case(const std::function<void(const Case&)>& check,
                   const Indices& heights = {0, 1, 3, 4, 5, 13, 25},
                   const Indices& widths = {1, 2, 7, 8, 9, 31, 67}) {
  const auto self = Communicator::self();
  std::set<std::string> sets;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    sets.insert(kernels::instruction_set());
    for (const Index rows : heights) {
      for (const Index columns : widths) {
        SCOPED_TRACE(testing::Message()
                     << kernels::instruction_set() << " " << rows << "x" << columns);
        const Matrix x = normal_matrix(2 * rows, columns, 1).unaryExpr([](double v) {
          return std::abs(v) < 0.5 ? 0 : v;
        });
        const Indices used = where(2 * rows, [](Index i) { return i % 2 == 1; });
        const Vector shift = normal_matrix(columns, 1, 2);
        const Matrix plain = x(used, Eigen::indexing::all);
        for (const Samples& stored : {distribute<float>(self, x), distribute<double>(self, x),
                                      distribute_sparse(self, x)}) {
          check({stored.matrix.view(used), plain});
          check({stored.matrix.view(used, shift.data()), plain.rowwise() - shift.transpose()});
        }
        check({sparse_floats(x).view(used), plain});
        if (rows == 0) continue;
        // The first row in use is all gaps, and the others have some where they share its zeros.
        const Vector fill = x.row(1);
        const Matrix gappy = (x.array() == x.row(1).replicate(2 * rows, 1).array()).select(NAN, x);
        for (const Samples& stored :
             {distribute<float>(self, gappy), distribute<double>(self, gappy),
              distribute_sparse(self, gappy)})
          check({stored.matrix.filled(to_list(fill)).view(used), plain});
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  EXPECT_EQ(sets.size(), hwy::SupportedAndGeneratedTargets().size());
}

kernels::RowRule logistic_rule(const Vector& labels, const Vector& weights) {
  return [outcome = Logistic{labels, weights}](const kernels::Batch& batch) {
    return outcome.terms(batch);
  };
}

bool takes_steps(const Case& c) {
  return c.rows.values.index() == 0 && c.rows.shift == nullptr;
}

TEST(Kernels, ProductsMatchEigen) {
  for_each_case([](const Case& c) {
    for (const Index vectors : {1, 2, 3, 4, 5, 7, 11, 20, 43}) {
      const Matrix v = normal_matrix(c.plain.cols(), vectors, 3) / 3;
      Matrix out(c.plain.rows(), vectors);
      kernels::multiply(c.rows, v.data(), vectors, out.data());
      EXPECT_TRUE(is_near(out, product(c.plain, v), 1e-13));

      const Matrix r = normal_matrix(c.plain.rows(), vectors, 4) / 3;
      Matrix sum = v;
      kernels::add_transposed(c.rows, r.data(), vectors, sum.data());
      EXPECT_TRUE(is_near(sum, v + product(c.plain.transpose(), r), 1e-13));
    }
  });
}

TEST(Kernels, MomentsMatchEigen) {
  for_each_case([](const Case& c) {
    const Vector weights = normal_matrix(c.plain.rows(), 1, 3).cwiseAbs() / 3;
    Vector sums = Vector::Zero(c.plain.cols());
    Vector squares = sums;
    kernels::add_moments(c.rows, weights.data(), sums.data(), squares.data());
    EXPECT_TRUE(is_near(sums, product(c.plain.transpose(), weights), 1e-13));
    EXPECT_TRUE(is_near(squares, product(c.plain.cwiseAbs2().transpose(), weights), 1e-13));
  });
}

TEST(Kernels, FusedPassMatchesEigen) {
  const auto check = [](const Case& c) {
    const Vector b = normal_matrix(c.plain.cols(), 1, 3) / 7;
    const Vector labels = noisy_labels(c.plain, 4);
    Vector margins = normal_matrix(c.plain.rows(), 1, 5);
    const Array expected_margins = margins + product(c.plain, b);
    const Array weights = normal_matrix(c.plain.rows(), 1, 6).cwiseAbs();
    const Vector expected_residuals =
        weights * (1 / (1 + (-expected_margins).exp()) - labels.array());
    Vector residuals(c.plain.rows());
    Vector gradient = Vector::Zero(c.plain.cols());
    const double loss =
        kernels::fused_pass(c.rows, {logistic_rule(labels, weights), 1, b.data(), margins.data(),
                                     residuals.data(), gradient.data()});
    EXPECT_NEAR(
        loss,
        (weights * (expected_margins.exp().log1p() - labels.array() * expected_margins)).sum(),
        1e-12);
    EXPECT_TRUE(is_near(margins, expected_margins.matrix(), 1e-13));
    EXPECT_TRUE(is_near(residuals, expected_residuals, 1e-12));
    EXPECT_TRUE(is_near(gradient, product(c.plain.transpose(), expected_residuals), 1e-12));
  };
  for_each_case(check);
  for_each_case(check, {261}, {9});
}

TEST(Kernels, StepIsGoodToSixDigitsOfItsOwnSize) {
  for_each_case([](const Case& c) {
    if (!takes_steps(c)) return;
    const Vector labels = noisy_labels(c.plain, 4);
    const Array weights = normal_matrix(c.plain.rows(), 1, 6).cwiseAbs();
    const auto residuals_at = [&](const Array& margins) -> Vector {
      return weights * (1 / (1 + (-margins).exp()) - labels.array());
    };
    for (const double size : {1.0, 1e-6}) {
      const Vector step = normal_matrix(c.plain.cols(), 1, 3) * size / 7;
      const Vector start = normal_matrix(c.plain.rows(), 1, 5);
      Vector margins = start;
      Vector residuals = residuals_at(start);
      Vector change = Vector::Zero(c.plain.cols());
      const double loss =
          kernels::fused_step(c.rows, {logistic_rule(labels, weights), 1, step.data(),
                                       margins.data(), residuals.data(), change.data()});
      EXPECT_TRUE(is_near((margins - start) / size, product(c.plain, step) / size, 1e-6));
      EXPECT_NEAR(
          loss,
          (weights * (margins.array().exp().log1p() - labels.array() * margins.array())).sum(),
          1e-12);
      EXPECT_TRUE(is_near(residuals, residuals_at(margins), 1e-12));
      EXPECT_TRUE(is_near(change / size,
                          product(c.plain.transpose(), residuals - residuals_at(start)) / size,
                          1e-6));
    }
  });
}

void expect_pass_and_step(const Case& c, Index vectors) {
  const kernels::RowRule rule = tied_rule;
  const Matrix v = normal_matrix(c.plain.cols(), vectors, 3) / 7;
  // Far enough from zero that a lone margin cannot cancel.
  const Matrix start = normal_matrix(c.plain.rows(), vectors, 5).array() + 6;
  const Matrix expected = start + product(c.plain, v);
  for (const bool step : {false, true}) {
    if (step && !takes_steps(c)) continue;
    const double tolerance = step ? 2e-6 : 1e-12;
    Matrix margins = start;
    Matrix residuals = tied_residuals(start);
    Matrix gradient = (step ? 1 : 0) * product(c.plain.transpose(), residuals);
    const double loss = (step ? kernels::fused_step : kernels::fused_pass)(
        c.rows, {rule, vectors, v.data(), margins.data(), residuals.data(), gradient.data()});
    EXPECT_NEAR(loss, tied_loss(expected), tolerance * loss);
    EXPECT_TRUE(is_near(margins, expected, tolerance));
    EXPECT_TRUE(is_near(residuals, tied_residuals(expected), tolerance));
    EXPECT_TRUE(
        is_near(gradient, product(c.plain.transpose(), tied_residuals(expected)), tolerance));
  }
}

TEST(Kernels, PassAndStepTakeAnyNumberOfVectors) {
  for_each_case([](const Case& c) {
    for (const Index vectors : {1, 2, 3, 5, 6, 11}) expect_pass_and_step(c, vectors);
  });
}

// Many short rows go to the rule in adjacent batches, and a step flushes its gradient on the way.
TEST(Kernels, PassAndStepTakeManyRowsOfAnyLength) {
  const auto check = [](const Case& c) { expect_pass_and_step(c, 1); };
  for_each_case(check, {256, 257, 287, 550}, {3, 16, 21});
  for_each_case(check, {3}, {1301});
}

TEST(Kernels, APassByBlocksSumsValuesOrTheirSquaresForManyVectors) {
  using kernels::PassKind;
  const auto check = [](const Case& c) {
    if (c.rows.shift != nullptr || !kernels::takes_blocks(c.rows)) return;
    for (const Index vectors : {1, 4, 10, 35}) {
      const Matrix weights = normal_matrix(c.plain.rows(), vectors, 3);
      for (const auto kind : {PassKind::transposed, PassKind::squares}) {
        Matrix sums = Matrix::Zero(c.plain.cols(), vectors);
        kernels::run_by_blocks({.kind = kind,
                                .a = c.rows,
                                .vectors = vectors,
                                .weights = weights.data(),
                                .gradient = sums.data()});
        const Matrix terms = kind == PassKind::squares ? Matrix(c.plain.cwiseAbs2()) : c.plain;
        EXPECT_TRUE(is_near(sums, product(terms.transpose(), weights), 1e-12));
      }
      if (vectors > 1) expect_pass_and_step(c, vectors);
    }
  };
  for_each_case(check, {300}, {43});
  for_each_case(check, {9}, {555});
}

TEST(Kernels, MarginsOfAThousandStayFinite) {
  const Samples samples =
      distribute(Communicator::self(), Eigen::Vector4d(1000, -1000, 1000, -1000));
  const Vector labels = Eigen::Vector4d(1, 0, 0, 1);
  const double coefficient = 1;
  Vector margins = Vector::Zero(4);
  Vector residuals(4);
  double gradient = 0;
  EXPECT_EQ(kernels::fused_pass(samples.matrix.view(samples.rows),
                                {logistic_rule(labels, Vector::Ones(4)), 1, &coefficient,
                                 margins.data(), residuals.data(), &gradient}),
            2000);
  EXPECT_TRUE(is_near(residuals, Eigen::Vector4d(0, 0, 1, -1), 0));
  EXPECT_EQ(gradient, 2000);
}

}  // namespace
}  // namespace cosift::test
