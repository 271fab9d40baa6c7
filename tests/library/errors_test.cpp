#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/library/cosift.h"

namespace cosift {
namespace {

using Genes = std::vector<std::int64_t>;

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

// One rank's arguments. They start sound.
struct Call {
  static constexpr std::int64_t rows = 20;
  static constexpr std::int64_t columns = 6;

  std::vector<double> values = std::vector<double>(rows * columns);
  RowBlock block{values.data(), rows, columns};
  std::vector<int> labels;
  MethodChoice method;

  explicit Call(const std::string& name) : method{name} {
    std::mt19937 random(own_rank());
    for (double& value : values) value = std::normal_distribution()(random);
    for (int i = 0; i < rows; ++i) {
      labels.push_back(i % 2);
      values[i * columns + 2] += 5 * labels.back();
    }
  }

  Genes classify() const { return fit(MPI_COMM_WORLD, block, labels, method).models.at(0).genes; }

  Genes rank() const { return select_genes(MPI_COMM_WORLD, block, method).genes; }
};

struct Function {
  std::string method;
  Genes (Call::*run)() const;
};

const Function classifier{"sbl", &Call::classify};
const Function ranker{"ucmaufs", &Call::rank};

struct Fault {
  std::string words;  // That the message must hold.
  std::function<void(Call&)> spoil;
};

std::string on_root(std::string text) {
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

// No ASSERT here: a rank that left early would keep the others waiting.
void expect_refusal(const Function& function, const Fault& fault, bool spoilt_here) {
  const Genes before = (Call(function.method).*function.run)();
  Call call(function.method);
  if (spoilt_here) fault.spoil(call);
  std::string message = "nothing was thrown";
  try {
    (call.*function.run)();
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  EXPECT_NE(message.find(fault.words), std::string::npos) << fault.words << ": " << message;
  EXPECT_EQ(message, on_root(message));
  EXPECT_FALSE(before.empty());
  EXPECT_EQ((Call(function.method).*function.run)(), before) << "after: " << message;
}

void expect_refusals_from_each_rank(const Function& function, const std::vector<Fault>& faults) {
  for (int culprit = 0; culprit < rank_count(); ++culprit) {
    SCOPED_TRACE(function.method + " with the fault on rank " + std::to_string(culprit));
    for (const Fault& fault : faults) expect_refusal(function, fault, own_rank() == culprit);
  }
}

TEST(LibraryErrors, BadRowsOnOneRankAreRefusedOnAll) {
  const std::vector<Fault> faults{
      {"row 1, column 3", [](Call& call) { call.values[Call::columns + 3] = NAN; }},
      {"row 0, column 0", [](Call& call) { call.values.front() = -HUGE_VAL; }},
      {"row 19, column 5", [](Call& call) { call.values.back() = 1e300; }},
      {"no valid block", [](Call& call) { call.block.rows = -1; }},
      {"no valid block", [](Call& call) { call.block.columns = 0; }},
      {"no valid block", [](Call& call) { call.block.values = static_cast<float*>(nullptr); }}};
  expect_refusals_from_each_rank(classifier, faults);
  expect_refusals_from_each_rank(ranker, faults);
}

TEST(LibraryErrors, BadLabelsOnOneRankAreRefusedOnAll) {
  expect_refusals_from_each_rank(
      classifier, {{"19 labels for 20 rows", [](Call& call) { call.labels.pop_back(); }},
                   {"21 labels for 20 rows", [](Call& call) { call.labels.push_back(0); }},
                   {"labels must be 0, 1", [](Call& call) { call.labels[4] = -1; }},
                   {"no gap", [](Call& call) { call.labels[4] = 3; }}});
}

TEST(LibraryErrors, RanksMustAgree) {
  if (rank_count() == 1) return;
  const std::vector<Fault> faults{
      {"no valid block", [](Call& call) { --call.block.columns; }},
      {"the same method", [](Call& call) { call.method.name = "jelsr"; }},
      {"the same method", [](Call& call) { call.method.name = "unheard-of"; }},
      {"the same method", [](Call& call) { call.method.params["iterations"] = "3"; }},
      {"the same method", [](Call& call) { call.method.params["iterations"] = "many"; }},
      {"the same method", [](Call& call) { call.method.seed = 2; }}};
  expect_refusals_from_each_rank(classifier, faults);
  expect_refusals_from_each_rank(ranker, faults);
}

TEST(LibraryErrors, FaultsOfTheWholeCallAreRefusedOnAll) {
  const auto keep_one_sample = [](Call& call) {
    call.block.rows = own_rank() == 0 ? 1 : 0;
    call.labels.resize(call.block.rows);
  };
  const std::vector<Fault> faults{
      {"unheard-of", [](Call& call) { call.method.name = "unheard-of"; }},
      {"colour", [](Call& call) { call.method.params["colour"] = "red"; }},
      {"iterations", [](Call& call) { call.method.params["iterations"] = "0"; }},
      {"two samples", keep_one_sample}};
  for (const Function& function : {classifier, ranker}) {
    for (const Fault& fault : faults) expect_refusal(function, fault, true);
  }
  expect_refusal(classifier, {"two classes", [](Call& call) { call.labels.assign(Call::rows, 0); }},
                 true);
  expect_refusal(ranker, {"needs labels", [](Call& call) { call.method.name = "sbl"; }}, true);
  // This one is found within the method, after the ranks have begun to communicate.
  expect_refusal(
      ranker, {"neighbours", [](Call& call) { call.method.params["neighbours"] = "500"; }}, true);
}

}  // namespace
}  // namespace cosift
