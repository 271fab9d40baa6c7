#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

/// cosift's methods on rows that the caller holds. Both functions are collective over `comm`, give
/// the same result on all its ranks, and throw on all of them: std::invalid_argument for bad input,
/// and std::runtime_error for a numerical failure.
namespace cosift {
inline namespace v1 {

/// This rank's samples, row-major. There may be none. They are neither copied nor changed.
struct RowBlock {
  std::variant<const float*, const double*> values;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// A method and its parameters, as `cosift methods` lists them.
struct MethodChoice {
  std::string name;
  std::map<std::string, std::string> params = {};
  std::uint64_t seed = 1;
};

/// The log-odds of one class against the rest: intercept + Σ weights[k] · x[genes[k]].
struct ClassModel {
  int label = 0;
  double intercept = 0;
  std::vector<std::int64_t> genes;  ///< Strongest first.
  std::vector<double> weights;
};

struct ClassifierResult {
  std::vector<ClassModel> models;  ///< Of class 1 if there are two classes; otherwise of each.
  bool converged = false;
};

struct RankingResult {
  std::vector<std::int64_t> genes;  ///< All of them, best first.
  std::vector<double> scores;       ///< In the same order.
  bool converged = false;
};

/// `labels` has the class of each of this rank's rows. Classes are numbered from 0 without gaps.
[[gnu::visibility("default")]] ClassifierResult fit_classifier(MPI_Comm comm, const RowBlock& rows,
                                                               const std::vector<int>& labels,
                                                               const MethodChoice& method = {
                                                                   "sbl"});

[[gnu::visibility("default")]] RankingResult rank_genes(MPI_Comm comm, const RowBlock& rows,
                                                        const MethodChoice& method = {"ucmaufs"});

}  // namespace v1
}  // namespace cosift
