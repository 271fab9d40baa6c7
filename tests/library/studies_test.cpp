#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <stdexcept>

#include "engine/library/cosift.h"

namespace cosift {
namespace {

constexpr int samples = 48;
constexpr int genes = 30;

// Some rows of one cohort, in which gene c is raised in class c.
struct Part {
  int first = 0;
  int count = samples;
  std::vector<double> values = {};
  std::vector<int> labels = {};

  Part(MPI_Comm comm, int classes) {
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    // Of three or more ranks, the first has no rows.
    const int idle = size > 2 ? 1 : 0;
    const auto end_of = [&](int r) { return samples * std::max(r + 1 - idle, 0) / (size - idle); };
    first = end_of(rank - 1);
    count = end_of(rank) - first;
    for (int i = first; i < first + count; ++i) {
      std::mt19937 random(i);
      labels.push_back(i % classes);
      for (int j = 0; j < genes; ++j)
        values.push_back(std::normal_distribution()(random) + (j == labels.back() ? 3 : 0));
    }
  }

  RowBlock block() const { return {values.data(), count, genes}; }
};

void expect_part_of(const Predictions& mine, const Predictions& all, const Part& part) {
  EXPECT_EQ(mine.columns, all.columns);
  EXPECT_EQ(mine.values.size(), part.count * all.columns);
  for (std::size_t k = 0; k < mine.values.size(); ++k)
    EXPECT_NEAR(mine.values[k], all.values.at(part.first * all.columns + k), 1e-7);
}

TEST(Library, ChecksTheValues) {
  Part part(MPI_COMM_WORLD, 2);
  for (int i = 0; i < part.count; ++i) {
    // Each sample is measured twice, the last gene is the class, and the first sample is empty.
    const int sample = part.first + i;
    std::mt19937 random(sample % (samples / 2));
    for (int j = 0; j < genes; ++j) {
      const double value = j == genes - 1 ? part.labels[i] : std::normal_distribution()(random);
      part.values[i * genes + j] = sample == 0 ? 0 : value;
    }
  }
  const CrossValidation checked =
      cross_validate(MPI_COMM_WORLD, part.block(), part.labels, {"ridge"});
  std::vector<std::string> actions;
  for (const DataFinding& finding : checked.findings) actions.push_back(finding.action);
  EXPECT_EQ(actions, (std::vector<std::string>{"set_aside", "left_out", "grouped"}));
  EXPECT_LT(checked.metrics.at("auc").value, 0.8);
  EXPECT_EQ(checked.folds.size(), part.count);
  for (int i = 0; i < part.count; ++i) {
    EXPECT_EQ(checked.folds[i] == -1, part.first + i == 0);
    EXPECT_EQ(std::isnan(checked.predictions.values.at(2 * i)), part.first + i == 0);
  }

  const Model trusting = fit(MPI_COMM_WORLD, part.block(), part.labels, {"ridge"},
                             {.independent = true, .measured = {genes - 1}});
  EXPECT_EQ(trusting.findings.size(), 1);
  EXPECT_EQ(trusting.models.at(0).genes.at(0), genes - 1);
}

TEST(Library, PredictsByTheModelsWeights) {
  const Part part(MPI_COMM_WORLD, 2);
  const Model model = fit(MPI_COMM_WORLD, part.block(), part.labels);
  const Predictions predictions = predict(MPI_COMM_WORLD, part.block(), model);
  const ClassModel& odds = model.models.at(0);
  EXPECT_LT(odds.genes.at(0), 2);
  for (int i = 0; i < part.count; ++i) {
    double margin = odds.intercept;
    for (std::size_t k = 0; k < odds.genes.size(); ++k) {
      const auto [gene, low, high] =
          *std::ranges::find(model.limits, odds.genes[k], &GeneLimits::gene);
      margin += odds.weights[k] * std::clamp<double>(part.values[i * genes + gene], low, high);
    }
    EXPECT_NEAR(predictions.values.at(2 * i + 1), 1 / (1 + std::exp(-margin)), 1e-12);
  }
  EXPECT_THROW(predict(MPI_COMM_WORLD, {part.values.data(), part.count, genes - 1}, model),
               std::invalid_argument);
  EXPECT_THROW(predict(MPI_COMM_WORLD, part.block(), Model()), std::invalid_argument);
}

TEST(Library, FitsLadderUnlessAnotherMethodIsNamed) {
  const Part part(MPI_COMM_WORLD, 3);
  EXPECT_EQ(fit(MPI_COMM_WORLD, part.block(), part.labels).models.at(2).weights,
            fit(MPI_COMM_WORLD, part.block(), part.labels, {"ladder"}).models.at(2).weights);
  std::string message;
  try {
    fit(MPI_COMM_WORLD, part.block(), part.labels, {"", {{"prune", "0.1"}}});
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  EXPECT_TRUE(message.ends_with("add the method sbl.")) << message;
}

TEST(Library, CrossValidatesOnAllRanksAsOnOne) {
  const auto validate = [](MPI_Comm comm, const Part& part) {
    FoldChoice folds{4, 2};
    for (int i = 0; i < part.count; ++i) folds.groups.push_back((part.first + i) / 6);
    return cross_validate(comm, part.block(), part.labels, {"sbl"}, folds);
  };
  const Part part(MPI_COMM_WORLD, 3);
  const CrossValidation together = validate(MPI_COMM_WORLD, part);
  const CrossValidation alone = validate(MPI_COMM_SELF, Part(MPI_COMM_SELF, 3));
  expect_part_of(together.predictions, alone.predictions, part);
  EXPECT_TRUE(
      std::equal(together.folds.begin(), together.folds.end(), alone.folds.begin() + part.first));
  for (int i = 0; i < samples; ++i) EXPECT_EQ(alone.folds[i], alone.folds[i - i % 6]);
  EXPECT_EQ(together.genes, alone.genes);
  EXPECT_EQ(together.frequencies.at(2), 1);
  const Estimate area = together.metrics.at("auc");
  EXPECT_NEAR(area.value, alone.metrics.at("auc").value, 1e-9);
  EXPECT_GT(area.value, 0.95);
  EXPECT_TRUE(0.5 < area.low && area.low < area.value && area.value <= area.high);
  EXPECT_TRUE(std::isnan(together.metrics.at("selected").low));
}

// Gene 5 shortens the times and raises the response.
Outcomes outcomes_of(const Part& part, bool is_survival) {
  Survival survival;
  Response response;
  for (int i = 0; i < part.count; ++i) {
    response.values.push_back(2 * part.values[i * genes + 5] + std::sin(part.first + i));
    survival.times.push_back(std::exp(-response.values.back()));
    survival.events.push_back((part.first + i) % 4 > 0 ? 1 : 0);
  }
  return is_survival ? Outcomes(survival) : Outcomes(response);
}

TEST(Library, TakesSurvivalAndResponsesOnAllRanksAsOnOne) {
  const Part part(MPI_COMM_WORLD, 2);
  const Part whole(MPI_COMM_SELF, 2);
  const MethodChoice panel{"", {{"top", "2"}}};
  for (const bool is_survival : {true, false}) {
    const Model model = fit(MPI_COMM_WORLD, part.block(), outcomes_of(part, is_survival), panel);
    const Model alone = fit(MPI_COMM_SELF, whole.block(), outcomes_of(whole, is_survival), panel);
    EXPECT_EQ(model.kind, is_survival ? Model::Kind::log_hazard : Model::Kind::response);
    EXPECT_LE(model.models.at(0).genes.size(), 2);
    EXPECT_EQ(model.models[0].genes.at(0), 5);
    EXPECT_GT(model.models[0].weights.at(0), 0);
    EXPECT_EQ(model.curve.at(0).size, genes);
    EXPECT_EQ(model.suggested_size, alone.suggested_size);
    const std::vector<double> horizons(is_survival ? 1 : 0, 1.0);
    const Predictions predictions = predict(MPI_COMM_WORLD, part.block(), model, horizons);
    EXPECT_EQ(predictions.columns, is_survival ? 2 : 1);
    expect_part_of(predictions, predict(MPI_COMM_SELF, whole.block(), alone, horizons), part);
    const CrossValidation validation =
        cross_validate(MPI_COMM_WORLD, part.block(), outcomes_of(part, is_survival), panel, {3});
    EXPECT_GT(validation.metrics.at(is_survival ? "concordance" : "r2").value, 0.75);
    EXPECT_THROW(fit(MPI_COMM_WORLD, part.block(), outcomes_of(part, is_survival), {"sbl"}),
                 std::invalid_argument);
  }
  EXPECT_THROW(fit(MPI_COMM_WORLD, part.block(), Response{std::vector<double>(part.count, NAN)}),
               std::invalid_argument);
}

TEST(Library, AllRanksGetTheWarningsInTheLibrarysWords) {
  const Part part(MPI_COMM_WORLD, 12);
  const Model model =
      fit(MPI_COMM_WORLD, part.block(), part.labels, {"sbl", {{"curvature", "lbfgs"}}});
  EXPECT_NE(model.warnings.at(0).find("sensitive to rounding"), std::string::npos);
  EXPECT_EQ(model.warnings.at(1), "class '0' has only 4 samples: its genes will be unreliable.");
  try {
    cross_validate(MPI_COMM_WORLD, part.block(), part.labels, {"sbl"}, {49});
    ADD_FAILURE() << "nothing was thrown";
  } catch (const std::invalid_argument& error) {
    EXPECT_STREQ(error.what(),
                 "49 folds need as many samples, and there are 48. Set folds to 48 or less.");
  }
}

TEST(Library, OneRankOutOfMemoryFailsAll) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer ends a process that cannot allocate";
#endif
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  // A list of the columns takes 80 MB.
  constexpr std::int64_t columns = 10'000'000;
  const std::vector<float> values(rank == 0 ? 2 * columns : 0);
  const std::vector<int> labels = rank == 0 ? std::vector{0, 1} : std::vector<int>();
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  if (rank == size - 1) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit tight{pages * getpagesize() + (rlim_t{40} << 20), before.rlim_max};
    setrlimit(RLIMIT_AS, &tight);
  }
  std::string message;
  try {
    fit(MPI_COMM_WORLD, {values.data(), std::ssize(labels), columns}, labels, {"sbl"});
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_AS, &before);
  EXPECT_TRUE(message.starts_with("out of memory")) << message;
  const Part part(MPI_COMM_WORLD, 2);
  EXPECT_TRUE(fit(MPI_COMM_WORLD, part.block(), part.labels).converged);
}

TEST(Library, RanksEveryGeneBestFirst) {
  const Part part(MPI_COMM_WORLD, 2);
  const GeneRanking ranking = select_genes(MPI_COMM_WORLD, part.block(), {"variance"});
  EXPECT_TRUE(fit(MPI_COMM_WORLD, part.block(), part.labels, {"sbl"}).converged &&
              ranking.converged);
  EXPECT_EQ(ranking.genes.size(), genes);
  EXPECT_TRUE(std::is_sorted(ranking.scores.rbegin(), ranking.scores.rend()));
}

}  // namespace
}  // namespace cosift
