#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/matrix/correlation.h"
#include "engine/matrix/partition.h"
#include "engine/methods/catalogue.h"
#include "engine/study/cross_validation.h"
#include "io/output/task_encoding.h"
#include "tests/support/whole_cohort.h"

namespace cosift::test {
namespace {

std::vector<double> my_values(const Vector& whole) {
  return to_list(my_rows(Communicator::world(), whole));
}

Vector probabilities(const Fit& fit, const TrainingSet& data) {
  return gather_samples(data.samples.comm,
                        to_vector(predictions(fit.model, data.samples, data.covariates).values))
      .array()
      .exp();
}

TEST(CrossValidation, HeldOutRowsNeverChangeTheModel) {
  const auto comm = Communicator::world();
  Matrix x = normal_matrix(40, 60, 1);
  Vector labels = noisy_labels(x, 2);
  Vector extra = normal_matrix(40, 1, 4).cwiseAbs();
  x(2, 0) = x(20, 0) = x(30, 1) = NAN;
  std::vector<int> fold_of;
  for (const Index i : sequence(comm.share_of(40))) fold_of.push_back(i < 8 ? 0 : 1);
  const auto cohort = [&] {
    TrainingSet data = training_set(comm, x, labels);
    data.covariates = {my_values(extra.cwiseSqrt())};
    data.outcome.weights = my_values(extra);
    return data;
  };
  const TrainingSet original = cohort();
  x.topRows(8) = 1000 * normal_matrix(8, 60, 3);
  labels.head(8) = 1 - labels.head(8).array();
  extra.head(8) *= 50;
  const TrainingSet changed = cohort();
  Recipe recipe{{14, 0, true, sequence(60), 30}, 10,    true, true,
                ThresholdRule::parse("youden"),  false, 0.6};
  for (Index j = 40; j < 60; ++j) recipe.preparation.first_duplicate[j] = j - 40;
  for (const Method& method : all_methods()) {
    Setting setting = default_setting(method.name);
    if (setting.params.has("iterations")) setting.params.set("iterations", "4");
    if (setting.params.has("path_length")) setting.params.set("path_length", "8");
    const auto model_of = [&](const TrainingSet& data) {
      return run_fold(data, Split::of(fold_of, 0), setting, recipe).fit;
    };
    EXPECT_EQ(encode({model_of(changed)}), encode({model_of(original)})) << method.name;
  }
}

// Everything that a fit learned from its samples, as numbers.
std::vector<double> numbers_of(const Fit& fit) {
  std::vector<double> numbers =
      concatenated(fit.model.baseline.times, fit.model.baseline.cumulative);
  for (const LinearPredictor& part : fit.model.parts) {
    numbers = concatenated(concatenated(numbers, part.covariate_weights),
                           {part.intercept, part.calibration.slope, part.calibration.offset});
    for (const Term& term : part.terms)
      numbers.insert(numbers.end(), {real(term.feature), term.weight, term.mean});
  }
  numbers = concatenated(numbers, fit.column("ladder", "loss"));
  return concatenated(numbers, converted<double>(fit.order));
}

TEST(CrossValidation, HeldOutRowsNeverChangeTheModelOfAnyOutcome) {
  const auto comm = Communicator::world();
  const Indices mine = sequence(comm.share_of(40));
  const Indices training = where(std::ssize(mine), [&](Index i) { return mine[i] >= 8; });
  for (WholeCohort cohort : cohorts_of_each_kind(40, 60)) {
    cohort.x(2, 0) = cohort.x(20, 0) = NAN;
    WholeCohort changed = cohort;
    changed.x.topRows(8) = 1000 * normal_matrix(8, 60, 3);
    changed.covariates.topRows(8) *= 9;
    changed.weights.head(8) *= 50;
    std::fill_n(changed.labels.begin(), 8, 0);
    if (cohort.classes == 0) changed.values.head(8).array() += 0.5;
    const bool has_classes = cohort.classes > 0;
    const Recipe recipe{{.impute = true, .top_variance = 50}, 10, has_classes, has_classes};
    for (const Setting& setting : {default_setting("ladder"), default_setting("ridge"),
                                   default_setting("variance"), covariates_alone()}) {
      EXPECT_EQ(numbers_of(fit_model(changed.on(comm).subset(training), setting, recipe)),
                numbers_of(fit_model(cohort.on(comm).subset(training), setting, recipe)))
          << setting.method->name;
    }
  }
}

TEST(ElasticNet, MeetsTheOptimalityConditions) {
  for (const auto& [rows, columns] : {std::pair{40, 200}, {1500, 130}}) {
    const Matrix x =
        normal_matrix(rows, columns, 1) + normal_matrix(rows, 1, 5).replicate(1, columns);
    const Vector labels = noisy_labels(x, 2);
    const Matrix standard = standardised_with_ones(x);
    for (const double alpha : {1.0, 0.5}) {
      const double lambda = 0.5 / rows;
      Setting setting = default_setting("elastic-net");
      setting.params.set("alpha", number_text(alpha)).set("lambda", number_text(lambda));
      const Fit fit = fit_model(training_set(Communicator::world(), x, labels), setting);
      EXPECT_TRUE(fit.converged);
      Vector b = Vector::Zero(columns);
      for (const Term& term : fit.model.parts[0].terms) b[term.feature] = term.std_weight;
      const Array margins = product(x, dense_weights(fit, columns).head(columns)).array() +
                            fit.model.parts[0].intercept;
      const Vector g =
          product(standard.transpose(), 1 / (1 + (-margins).exp()) - labels.array()) / rows;
      EXPECT_NEAR(g[columns], 0, 1e-8);
      for (Index j = 0; j < columns; ++j) {
        EXPECT_NEAR(g[j] / lambda + (1 - alpha) * b[j] + alpha * (b[j] > 0) - alpha * (b[j] < 0), 0,
                    b[j] == 0 ? alpha + 1e-7 : 1e-7);
      }
    }
  }
}

TEST(Ard, EndsAtAFixedPointAndKeepsOneOfTwoTwins) {
  Matrix x = normal_matrix(200, 12, 1);
  const Vector labels = noisy_labels(x, 2);
  x.col(11) = x.col(0) + 0.1 * x.col(11);
  const Fit fit = fit_model(training_set(Communicator::world(), x, labels), default_setting("ard"));
  EXPECT_TRUE(fit.converged);
  const Vector weights = dense_weights(fit, 12);
  EXPECT_NE(weights[0] != 0, weights[11] != 0);
  // There γ = b² + variance, and the gradient balances b/γ.
  const Array margins = product(x, weights.head(12)).array() + weights[12];
  const Vector pull =
      product(standardised_with_ones(x).transpose(), labels.array() - 1 / (1 + (-margins).exp()));
  for (const Term& term : first_of(fit.model.parts[0].terms, 3)) {
    EXPECT_NEAR(pull[term.feature] * (std::pow(term.std_weight, 2) + std::pow(term.std_error, 2)) /
                    term.std_weight,
                1, 2e-3);
  }
}

TEST(Covariates, TakeThePlaceOfAGeneThatOnlyMirrorsThem) {
  Matrix x = normal_matrix(600, 30, 1);
  const Vector age = normal_matrix(600, 1, 2);
  const Vector labels =
      ((2 * age + x.col(1) + normal_matrix(600, 1, 3)).array() > 0).cast<double>();
  x.col(0) = age + 0.7 * x.col(0);
  TrainingSet data = training_set(Communicator::world(), x, labels);
  EXPECT_GT(dense_weights(fit_model(data, default_setting("sbl")), 30)[0], 0);
  data.covariates = {my_values(age)};
  const Vector weights = dense_weights(fit_model(data, default_setting("sbl")), 30);
  EXPECT_EQ(weights[0], 0);
  EXPECT_GT(weights[1], 0);
}

TEST(Pipeline, RescalingACovariateOrAllWeightsChangesNoPrediction) {
  const Matrix x = normal_matrix(60, 20, 1);
  const Vector extra = normal_matrix(60, 1, 2);
  TrainingSet data = training_set(Communicator::world(), x, noisy_labels(x, 2));
  const Vector plain = probabilities(fit_model(data, default_setting("sbl")), data);
  TrainingSet rescaled = data;
  data.covariates = {my_values(extra)};
  data.outcome.weights = my_values(extra.cwiseAbs());
  rescaled.covariates = {my_values(365 * extra.array() + 1e4)};
  rescaled.outcome.weights = my_values(1000 * extra.cwiseAbs());
  const Recipe recipe{.calibrate = true, .balance = true};
  for (const char* method : {"sbl", "lasso", "t-test"}) {
    const Vector expected = probabilities(fit_model(data, default_setting(method), recipe), data);
    EXPECT_TRUE(
        is_near(probabilities(fit_model(rescaled, default_setting(method), recipe), rescaled),
                expected, 1e-6))
        << method;
    EXPECT_FALSE(is_near(plain, expected, 1e-2));
  }
}

TEST(Pipeline, BalanceShiftsTheInterceptAlone) {
  const Matrix x = normal_matrix(80, 10, 1);
  const Vector labels = (x.col(0).array() > 0.8).cast<double>();
  const TrainingSet data = training_set(Communicator::world(), x, labels);
  Vector expected = dense_weights(fit_model(data, default_setting("sbl")), 10);
  expected[10] += std::log((80 - labels.sum()) / labels.sum());
  EXPECT_TRUE(is_near(dense_weights(fit_model(data, default_setting("sbl"), {.balance = true}), 10),
                      expected, 1e-12));
}

TEST(Pipeline, GoesOnFromEachSavedIteration) {
  const Matrix x = normal_matrix(50, 80, 1);
  const TrainingSet data = training_set(Communicator::world(), x, noisy_labels(x, 2));
  for (const char* method : {"sbl", "ucmaufs", "ladder"}) {
    CheckpointState bookmarks;
    std::vector<std::map<std::string, SavedState>> places;
    bookmarks.after_saving = [&] { places.push_back(bookmarks.by_step); };
    const Fit whole =
        fit_model(data, default_setting(method), {}, {.checkpoint = Checkpoint(bookmarks)});
    ASSERT_GE(places.size(), 10);
    for (const std::size_t done : {1, 6, 10}) {
      std::size_t saves = 0;
      CheckpointState resumed{places[done - 1], [&] { ++saves; }};
      EXPECT_TRUE(is_near(dense_weights(fit_model(data, default_setting(method), {},
                                                  {.checkpoint = Checkpoint(resumed)}),
                                        80),
                          dense_weights(whole, 80), 1e-7));
      EXPECT_EQ(saves, places.size() - done);
    }
  }
}

TEST(Pipeline, LadderGoesOnForAnyOutcomeAlsoOnOtherRanks) {
  const Setting setting = default_setting("ladder");
  for (const WholeCohort& cohort : cohorts_of_each_kind(30, 45)) {
    CheckpointState bookmarks;
    std::vector<std::map<std::string, SavedState>> places;
    bookmarks.after_saving = [&] { places.push_back(bookmarks.by_step); };
    const Fit whole = fit_model(cohort.on(Communicator::world()), setting, {},
                                {.checkpoint = Checkpoint(bookmarks)});
    ASSERT_EQ(places.size(), 9);
    for (const std::size_t done : {1, 4, 6, 9}) {
      std::size_t saves = 0;
      CheckpointState resumed{places[done - 1], [&] { ++saves; }};
      const Fit fit = fit_model(cohort.on(Communicator::self()), setting, {},
                                {.checkpoint = Checkpoint(resumed)});
      EXPECT_TRUE(is_near(dense_weights(fit, 45), dense_weights(whole, 45), 1e-7));
      EXPECT_EQ(fit.order, whole.order);
      EXPECT_EQ(saves, places.size() - done);
    }
  }
}

TEST(StrongCorrelations, AreExactWhereTheyMatter) {
  Matrix x = normal_matrix(9000, 130, 1);
  x.col(7) = x.col(100) + 0.1 * x.col(7);
  x.col(8) = -x.col(9) + 0.9 * x.col(8);
  const Design design =
      Design::standardised_with_intercept(distribute<float>(Communicator::world(), x));
  const auto strong = [](const Matrix& c) -> Matrix {
    return (c.array().abs() > 0.65).select(c, 0);
  };
  EXPECT_EQ((strong(correlations(design)).array() != 0).count(), 134);
  EXPECT_TRUE(is_near(strong(strong_correlations(design)), strong(correlations(design)), 1e-12));
}

}  // namespace
}  // namespace cosift::test
