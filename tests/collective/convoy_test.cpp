#include <atomic>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "engine/evaluate/cross_validation.h"
#include "engine/matrix/convoy.h"
#include "engine/methods/catalogue.h"
#include "engine/models/parts.h"
#include "engine/solvers/solve_plan.h"
#include "tests/support/fixtures.h"
#include "tests/support/sparse_floats.h"

namespace cosift::test {
namespace {

// Just large enough for a convoy, also in each of five folds.
constexpr Index genes = 1040;
constexpr Index samples = 1300;
constexpr int folds = 5;

Matrix mostly_zeros() {
  return normal_matrix(samples, genes, 1).unaryExpr([](double v) { return v < 1 ? 0 : v; });
}

// A sample's class is the largest of its first genes, with some noise.
TrainingSet classes_of(const Communicator& comm, const Matrix& x, int classes, bool is_sparse) {
  const Matrix scores =
      my_rows(comm, 3 * x.leftCols(classes) + normal_matrix(x.rows(), classes, 2));
  TrainingSet data{is_sparse ? Samples::all_of(comm, sparse_floats(my_rows(comm, x)))
                             : distribute<float>(comm, x),
                   std::vector<int>(scores.rows()), classes};
  for (Index i = 0; i < scores.rows(); ++i) scores.row(i).maxCoeff(&data.labels[i]);
  return data;
}

Split split_of(const Communicator& comm, Index fold) {
  const Vector numbers = my_rows(comm, Vector::LinSpaced(samples, 0, samples - 1));
  std::vector<int> fold_of;
  for (const double number : numbers)
    fold_of.push_back(static_cast<int>(std::lround(number)) % folds);
  return Split::of(fold_of, static_cast<int>(fold));
}

// The weights of the first folds, fitted together.
std::vector<Vector> fold_weights(const TrainingSet& data, Index count, const Setting& setting) {
  std::vector<Vector> weights(count);
  run_each(data.convoy.get(), count, {}, [&](Index fold, const Control& step) {
    weights[fold] = dense_weights(
        run_fold(data, split_of(data.samples.comm, fold), setting, {}, {}, step).fit, genes);
  });
  return weights;
}

TEST(Convoy, AFoldLearnsNothingFromItsCompanyNorItsHeldOutRows) {
  const auto comm = Communicator::world();
  const Matrix x = mostly_zeros();
  Matrix changed = x;
  for (Index i = 0; i < samples; i += folds) changed.row(i) = 1e6 * x.row(i).reverse();
  const Setting ridge = default_setting("ridge");
  for (const bool is_sparse : {false, true}) {
    const TrainingSet plain = classes_of(comm, x, 2, is_sparse);
    const TrainingSet data = with_fold_convoy(plain, folds);
    ASSERT_NE(data.convoy, nullptr);
    const Vector first = fold_weights(data, 1, ridge)[0];
    EXPECT_TRUE(is_near(first, fold_weights(plain, 1, ridge)[0], 1e-6));
    EXPECT_TRUE(first == fold_weights(data, 4, ridge)[0]);

    const Setting sbl = default_setting("sbl");
    const TrainingSet other = with_fold_convoy(classes_of(comm, changed, 2, is_sparse), folds);
    EXPECT_TRUE(fold_weights(data, 1, sbl)[0] == fold_weights(other, 2, sbl)[0]);
  }
}

TEST(Convoy, ClassesGetTheModelsThatTheyWouldAloneAlsoAfterAStop) {
  const auto comm = Communicator::world();
  const TrainingSet data = classes_of(comm, mostly_zeros(), 3, true);
  const Setting sbl = default_setting("sbl");
  std::atomic<bool> flag = false;
  Bookmarks bookmarks;
  bookmarks.after_saving = [&] { flag = bookmarks.by_step.size() == 2; };
  const Control control{{}, Checkpoint(bookmarks), StopToken(flag)};
  EXPECT_EQ(error_of([&] { fit_model(data, sbl, {}, control); }), "stopped on request.");
  flag = false;
  bookmarks.after_saving = {};
  Fit fit = fit_model(data, sbl, {}, control);

  TrainingSet last = data;
  last.classes = 2;
  for (int& label : last.labels) label = label == 2 ? 1 : 0;
  fit.model.parts = {fit.model.parts[2]};
  EXPECT_TRUE(is_near(dense_weights(fit, genes), dense_weights(fit_model(last, sbl), genes), 1e-3));
}

TEST(Convoy, SparseFitsKeepTheirPassesInDouble) {
  const TrainingSet data =
      with_fold_convoy(classes_of(Communicator::world(), mostly_zeros(), 2, true), folds);
  Design design = Design::standardised_with_intercept(data.samples);
  design.join(data.convoy);
  ASSERT_TRUE(design.is_in_convoy());
  EXPECT_FALSE(allows_steps(Storage::of(design)));
}

void share_column_sums(Convoy& convoy, const RowMatrix& matrix) {
  const Indices rows = sequence(matrix.rows());
  const Vector weights = Vector::Ones(matrix.rows());
  Vector sums = Vector::Zero(matrix.columns());
  kernels::Pass pass{.kind = kernels::PassKind::transposed,
                     .a = matrix.view(rows),
                     .weights = weights.data(),
                     .gradient = sums.data()};
  convoy.share(pass);
}

TEST(Convoy, FitsThatRegroupShareTheirNextPasses) {
  const RowMatrix matrix = distribute(Communicator::self(), normal_matrix(4, 3, 1)).matrix;
  Convoy convoy(matrix, 2, 0);
  std::string order;
  convoy.run(2, {}, [&](Index number, const Progress&) {
    for (const char solve : {'a', 'b'}) {
      for (Index turn = 0; turn < 1 + 2 * number; ++turn) {
        share_column_sums(convoy, matrix);
        order += solve;
      }
      convoy.regroup();
    }
  });
  EXPECT_EQ(order, "aaaabbbb");
}

// Fits of three passes each, of which the second fit fails after one.
struct FailingFits {
  RowMatrix matrix = distribute(Communicator::self(), normal_matrix(4, 3, 1)).matrix;
  Convoy convoy{matrix, 3, 0};
  Index passes = 0;
  Names endings = {};

  template <class Failure>
  void run(const Failure& failure) {
    convoy.run(6, {}, [&](Index number, const Progress&) {
      for (int turn = 0; turn < 3; ++turn) {
        if (number == 1 && turn == 1) throw failure;
        try {
          share_column_sums(convoy, matrix);
        } catch (const Error& error) {
          endings.emplace_back(error.what());
          throw;
        }
        ++passes;
      }
    });
  }
};

TEST(Convoy, AFailureStopsTheOthersAndIsThrown) {
  FailingFits fits;
  EXPECT_EQ(error_of([&] { fits.run(run_error("the cause")); }), "the cause");
  EXPECT_EQ(fits.passes, 2);
  EXPECT_EQ(fits.endings, Names(2, "stopped on request."));

  // One rank's own failure must reach no handler that could communicate.
  FailingFits others;
  EXPECT_THROW(others.run(std::length_error("the cause")), std::length_error);
  EXPECT_EQ(others.endings, Names());
}

TEST(Convoy, ReportsTheMeanProgressOfItsFits) {
  Convoy convoy(RowMatrix(), 2, 0);
  std::vector<double> shares;
  convoy.run(4, Progress([&](double share) { shares.push_back(share); }),
             [](Index /*number*/, const Progress& progress) { progress.report(0.5); });
  EXPECT_EQ(shares, (std::vector{0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0}));
}

}  // namespace
}  // namespace cosift::test
