#include <atomic>
#include <cmath>
#include <vector>

#include "engine/methods/catalogue.h"
#include "engine/models/parts.h"
#include "engine/study/cross_validation.h"
#include "tests/support/fixtures.h"
#include "tests/support/sparse_floats.h"

namespace cosift::test {
namespace {

// Just large enough for the large route, also in each of five folds.
constexpr Index large_genes = 1040;
constexpr Index large_samples = 1300;
constexpr int large_folds = 5;

Matrix mostly_zeros() {
  return normal_matrix(large_samples, large_genes, 1).unaryExpr([](double v) {
    return v < 1 ? 0 : v;
  });
}

// A sample's class is the largest of its first genes, with some noise.
TrainingSet classes_of(const Communicator& comm, const Matrix& x, int classes, bool is_sparse) {
  const Matrix scores =
      my_rows(comm, 3 * x.leftCols(classes) + normal_matrix(x.rows(), classes, 2));
  TrainingSet data{is_sparse ? Samples::all_of(comm, sparse_floats(my_rows(comm, x)))
                             : distribute<float>(comm, x),
                   Outcome::of_labels(std::vector<int>(scores.rows()), classes)};
  for (Index i = 0; i < scores.rows(); ++i) scores.row(i).maxCoeff(&data.outcome.labels[i]);
  return data;
}

Split split_of(const Communicator& comm, Index fold) {
  const Vector numbers = my_rows(comm, Vector::LinSpaced(large_samples, 0, large_samples - 1));
  std::vector<int> fold_of;
  for (const double number : numbers)
    fold_of.push_back(static_cast<int>(std::lround(number)) % large_folds);
  return Split::of(fold_of, static_cast<int>(fold));
}

TEST(LargeRoute, AFoldLearnsNothingFromItsHeldOutRows) {
  const auto comm = Communicator::world();
  const Matrix x = mostly_zeros();
  Matrix changed = x;
  for (Index i = 0; i < large_samples; i += large_folds) changed.row(i) = 1e6 * x.row(i).reverse();
  for (const bool is_sparse : {false, true}) {
    const auto weights_from = [&](const Matrix& values) {
      return dense_weights(run_fold(classes_of(comm, values, 2, is_sparse), split_of(comm, 0),
                                    default_setting("sbl"), {})
                               .fit,
                           large_genes);
    };
    EXPECT_TRUE(weights_from(x) == weights_from(changed));
  }
}

TEST(LargeRoute, ClassesGetTheModelsThatTheyWouldAloneAlsoAfterAStop) {
  const auto comm = Communicator::world();
  const Setting sbl = default_setting("sbl");
  for (const bool is_sparse : {false, true}) {
    const TrainingSet data = classes_of(comm, mostly_zeros(), 3, is_sparse);
    std::atomic<bool> flag = false;
    CheckpointState bookmarks;
    bookmarks.after_saving = [&] { flag = bookmarks.by_step.size() >= 2; };
    const Control control{{}, Checkpoint(bookmarks), StopToken(flag)};
    EXPECT_EQ(error_of([&] { fit_model(data, sbl, {}, control); }), "stopped on request.");
    flag = false;
    bookmarks.after_saving = {};
    Fit fit = fit_model(data, sbl, {}, control);

    TrainingSet last = data;
    last.outcome.classes.resize(2);
    for (int& label : last.outcome.labels) label = label == 2 ? 1 : 0;
    fit.model.parts = {fit.model.parts[2]};
    EXPECT_TRUE(is_near(dense_weights(fit, large_genes),
                        dense_weights(fit_model(last, sbl), large_genes), 1e-3));
  }
}

// Their genes differ, and the last gene's centre is too far from zero for steps over all genes.
TEST(LargeRoute, ProblemsThatSharePassesEndWhereTheyWouldAlone) {
  const auto comm = Communicator::world();
  for (const double shift : {0.0, 1000.0}) {
    Matrix x = mostly_zeros();
    x.col(0).array() += shift;
    const TrainingSet data = classes_of(comm, x.rowwise().reverse(), 4, false);
    const Parts parts(data);
    const Design whole = parts.design().with_packing(false);
    std::vector<StartedProblem> problems;
    for (const Index k : sequence(4)) {
      const Design design = whole.keep(sequence({k, k == 3 ? 50 : large_genes - 1 - k}));
      problems.push_back({{design, parts.family(k), prior_variances(design, 0.01)},
                          {Vector::Zero(design.columns()), {}}});
    }
    const std::vector<Posterior> together =
        laplace_together(whole, problems, {}, Purpose::iteration, {});
    for (const Index k : sequence(4)) {
      const Posterior alone =
          laplace(problems[k].problem, problems[k].start, {}, Purpose::iteration);
      EXPECT_TRUE(together[k].converged);
      EXPECT_TRUE(is_near(together[k].mode.coefficients, alone.mode.coefficients, 1e-3));
      EXPECT_TRUE(is_near(together[k].determined_shares, alone.determined_shares, 1e-3));
    }
  }
}

}  // namespace
}  // namespace cosift::test
