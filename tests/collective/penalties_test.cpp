#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "engine/base/significance.h"
#include "engine/methods/catalogue.h"
#include "engine/models/gene_tests/class_differences.h"
#include "engine/models/pipeline.h"
#include "engine/models/standardisation.h"
#include "tests/support/whole_cohort.h"

namespace cosift::test {
namespace {

std::vector<WholeCohort> survival_and_continuous(Index rows, Index columns) {
  return {WholeCohort::of(OutcomeKind::survival, 0, rows, columns),
          WholeCohort::of(OutcomeKind::continuous, 0, rows, columns)};
}

Fit fit_net(const TrainingSet& training, double alpha, const std::string& lambda) {
  Setting setting = default_setting("elastic-net");
  setting.params.set("alpha", number_text(alpha)).set("lambda", lambda).set("path_length", "20");
  return fit_model(training, setting);
}

Vector std_weights(const Fit& fit, Index columns) {
  Vector b = Vector::Zero(columns);
  for (const Term& term : fit.model.parts[0].terms) b[term.feature] = term.std_weight;
  return b;
}

Matrix standardised(const Matrix& x) {
  return standardised_with_ones(x).leftCols(x.cols());
}

// What glmnet divides the ridge part by.
double unit_of(const WholeCohort& cohort) {
  if (cohort.outcome == OutcomeKind::survival) return 1;
  const Array w = cohort.weights;
  const Array y = cohort.values;
  return std::sqrt((w * (y - (w * y).mean()).square()).mean());
}

void expect_optimal(const WholeCohort& cohort, const Fit& fit, double alpha, double lambda) {
  EXPECT_TRUE(fit.converged);
  const LinearPredictor& part = fit.model.parts[0];
  const double n = real(cohort.x.rows());
  const Vector b = std_weights(fit, cohort.x.cols());
  const Vector clinical = to_vector(part.covariate_weights);
  const Matrix margins = product(cohort.x, dense_weights(fit, b.size()).head(b.size())).array() +
                         product(cohort.covariates, clinical).array() + part.intercept;
  const Matrix residuals = cohort.residuals(margins);
  // As in glmnet, genes have their weighted deviation, and bear the covariates' share of the
  // penalty.
  const Matrix z = standardised(cohort.x);
  const double factor = real(b.size() + clinical.size()) / real(b.size());
  const Vector g = product(z.transpose(), residuals) / (n * lambda * factor);
  for (Index j = 0; j < b.size(); ++j) {
    const Array w = cohort.weights;
    const Array gene = z.col(j);
    const double deviation = std::sqrt((w * (gene - (w * gene).mean()).square()).mean());
    const double pull =
        (1 - alpha) * b[j] * deviation / unit_of(cohort) + std::copysign(alpha, b[j]);
    EXPECT_NEAR(g[j] / deviation + (b[j] == 0 ? 0 : pull), 0, b[j] == 0 ? alpha + 1e-7 : 1e-7);
  }
  EXPECT_NEAR(residuals.sum() / n, 0, 1e-8);
  const Matrix others = standardised(cohort.covariates);
  const Vector deviations = others.cwiseProduct(cohort.covariates).colwise().mean();
  EXPECT_TRUE(is_near(product(others.transpose(), residuals),
                      -clinical.cwiseProduct(deviations) / fixed_term_variance, 1e-4));
}

TEST(ElasticNet, MeetsTheOptimalityConditionsOfSurvivalAndResponses) {
  // The second shape takes quasi-Newton steps.
  for (const auto& [rows, columns, lambda] : {std::tuple{50, 200, 0.03}, {1100, 130, 0.001}}) {
    for (const WholeCohort& cohort : survival_and_continuous(rows, columns)) {
      for (const double alpha : {1.0, 0.4}) {
        const Fit fit =
            fit_net(cohort.on(Communicator::world(), alpha < 1), alpha, number_text(lambda));
        EXPECT_GT(std::ssize(fit.model.parts[0].terms), std::min(rows, columns) / 2);
        expect_optimal(cohort, fit, alpha, lambda);
      }
    }
  }
}

TEST(ElasticNet, ConvergesWhereAGeneAlmostOrdersTheTimes) {
  WholeCohort cohort = WholeCohort::of(OutcomeKind::survival, 0, 150, 30);
  cohort.x.col(0) = normal_matrix(150, 1, 7);
  cohort.values = (normal_matrix(150, 1, 8) / 20 - cohort.x.col(0)).array().exp();
  expect_optimal(cohort, fit_net(cohort.on(Communicator::world()), 1, "0.002"), 1, 0.002);
}

TEST(ElasticNet, ChoosesOneLambdaForAnyRanksAndStorage) {
  for (const WholeCohort& cohort : survival_and_continuous(90, 120)) {
    const Fit alone = fit_net(cohort.on(Communicator::self()), 1, "auto");
    EXPECT_EQ(sorted(first_of(alone.order, 3)), (Indices{0, 1, 2}));
    EXPECT_LT(alone.order.size(), 40);
    const Fit spread = fit_net(cohort.on(Communicator::world(), true), 1, "auto");
    EXPECT_TRUE(is_near(std_weights(spread, 120), std_weights(alone, 120), 1e-6));
  }
}

TEST(ElasticNet, TakesAResponseInAnyUnits) {
  const WholeCohort plain = WholeCohort::of(OutcomeKind::continuous, 0, 60, 40);
  const Vector chosen = std_weights(fit_net(plain.on(Communicator::world()), 0.5, "auto"), 40);
  const Vector given = std_weights(fit_net(plain.on(Communicator::world()), 0.5, "0.1"), 40);
  for (const double unit : {1e-12, 1e12}) {
    WholeCohort scaled = plain;
    scaled.values = unit * (plain.values.array() + 1000);
    const TrainingSet training = scaled.on(Communicator::world());
    EXPECT_TRUE(is_near(std_weights(fit_net(training, 0.5, "auto"), 40), unit * chosen, 1e-6));
    EXPECT_TRUE(is_near(std_weights(fit_net(training, 0.5, number_text(unit / 10)), 40),
                        unit * given, 1e-6));
    const std::string refusal = error_of([&] { fit_net(training, 1, number_text(unit * 1e-8)); });
    EXPECT_NE(refusal.find("as good as no penalty"), std::string::npos);
  }
}

TEST(ElasticNet, SelectsNothingWhereThereIsNothingToLearn) {
  for (WholeCohort cohort : survival_and_continuous(20, 10)) {
    cohort.labels.assign(20, 0);
    cohort.values.setConstant(3);
    TrainingSet training = cohort.on(Communicator::world());
    for (const char* lambda : {"auto", "0.01"}) {
      const Fit fit = fit_net(training, 1, lambda);
      EXPECT_TRUE(fit.converged && fit.model.parts[0].terms.empty());
      EXPECT_EQ(class_differences(training).tests[0].p, 1);
      training.covariates.clear();
    }
  }
}

TEST(ElasticNet, BearsAnInnerFoldWithoutEvents) {
  WholeCohort cohort = WholeCohort::of(OutcomeKind::survival, 0, 30, 10);
  cohort.labels.assign(30, 0);
  cohort.labels[4] = 1;
  const Fit fit = fit_net(cohort.on(Communicator::world()), 1, "auto");
  EXPECT_TRUE(fit.converged && dense_weights(fit, 10).allFinite());
}

// Cox's z for each gene, event by event.
Vector cox_scores(const WholeCohort& cohort) {
  Array scores = Array::Zero(cohort.x.cols());
  Array variances = scores;
  for (Index i = 0; i < cohort.x.rows(); ++i) {
    if (cohort.labels[i] == 0) continue;
    const Matrix at_risk = cohort.x(
        where(cohort.x.rows(), [&](Index k) { return cohort.values[k] >= cohort.values[i]; }),
        Eigen::indexing::all);
    const Eigen::RowVectorXd mean = at_risk.colwise().mean();
    scores += (cohort.x.row(i) - mean).transpose().array();
    variances += (at_risk.rowwise() - mean).cwiseAbs2().colwise().mean().transpose().array();
  }
  return scores / variances.sqrt();
}

Vector statistics_of(const ClassDifferences& found) {
  return to_vector(each(found.tests, &ClassDifference::statistic));
}

TEST(ScoreTests, MatchTheirDefinitions) {
  for (const WholeCohort& cohort : survival_and_continuous(70, 12)) {
    const bool is_survival = cohort.outcome == OutcomeKind::survival;
    const Array r = product(standardised(cohort.x).transpose(), standardised(cohort.values)) / 70;
    const Vector expected =
        is_survival ? cox_scores(cohort) : Vector(r * (68 / (1 - r.square())).sqrt());
    std::vector<double> p;
    for (const double z : expected)
      p.push_back(is_survival ? chi_square_tail(z * z, 1) : f_tail(z * z, 1, 68));
    for (const bool sparse : {false, true}) {
      const ClassDifferences found = class_differences(cohort.on(Communicator::world(), sparse));
      EXPECT_TRUE(is_near(statistics_of(found), expected, 1e-10));
      EXPECT_TRUE(is_near(to_vector(each(found.tests, &ClassDifference::q)),
                          to_vector(benjamini_hochberg(p)), 1e-10));
      EXPECT_TRUE(found.against_rest.empty() && std::isnan(found.difference(0, 1)));
    }
    const Fit fit =
        fit_model(cohort.on(Communicator::world()), default_setting("t-test"), {.top = 3});
    EXPECT_EQ(sorted(fit.order), (Indices{0, 1, 2}));
  }
}

TEST(ScoreTests, LoseLittleByPoolingLargeRiskSets) {
  WholeCohort cohort = WholeCohort::of(OutcomeKind::survival, 0, 4000, 5);
  cohort.values = (normal_matrix(4000, 1, 8) / 2 - cohort.x.col(0)).array().exp();
  const Array ratios = statistics_of(class_differences(cohort.on(Communicator::world())))
                           .cwiseQuotient(cox_scores(cohort));
  EXPECT_LT((ratios - 1).abs().maxCoeff(), 2e-4);
}

TEST(ScoreTests, PassOverGenesThatCannotTell) {
  WholeCohort cohort = WholeCohort::of(OutcomeKind::survival, 0, 30, 4);
  cohort.values.array() += 1;
  cohort.values[9] = 0;
  cohort.labels[9] = 0;
  cohort.x.col(1).setConstant(2);
  cohort.x.col(2) = Vector::Unit(30, 9);  // It varies only before the first event.
  const ClassDifferences found = class_differences(cohort.on(Communicator::world()));
  EXPECT_EQ(found.varying, (Indices{0, 2, 3}));
  EXPECT_TRUE(found.tests[1].p == 1 && found.tests[2].p == 1 && found.tests[3].p < 1);

  cohort.outcome = OutcomeKind::continuous;
  cohort.values = cohort.x.col(0);
  const ClassDifference perfect = class_differences(cohort.on(Communicator::world())).tests[0];
  EXPECT_TRUE(std::isfinite(perfect.statistic) && perfect.statistic > 1e6 && perfect.p < 1e-100);
}

}  // namespace
}  // namespace cosift::test
