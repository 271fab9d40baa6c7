#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

/// cosift's methods on rows that the caller holds. Each function is collective over `comm`, and
/// throws on all its ranks or on none: std::invalid_argument for bad input, and std::runtime_error
/// for a numerical failure or a lack of memory. What has an entry for each sample is for this
/// rank's rows; all else is the same on all ranks.
namespace cosift {
inline namespace v1 {

/// This rank's samples, row-major. There may be none. They are neither copied nor changed.
struct RowBlock {
  std::variant<const float*, const double*> values;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// A method and its parameters, as `cosift methods` lists them. "top" is a parameter too.
struct MethodChoice {
  std::string name;
  std::map<std::string, std::string> params = {};
  std::uint64_t seed = 1;
};

/// The checks on the values, which run before anything is learned.
struct Checks {
  bool enabled = true;
  bool independent = false;  ///< Takes all samples as unrelated, whatever the values suggest.
  std::vector<std::int64_t> measured = {};  ///< Columns that stay if they reproduce the outcome.
};

/// What a check found, and did about it. Its message is among the warnings too.
struct DataFinding {
  std::string kind;
  std::string subject;  ///< Samples are numbered from 0 over all ranks, and genes by their column.
  std::string action;
  std::string message;
};

/// The log-odds of one class against the rest: intercept + Σ weights[k] · x[genes[k]].
struct ClassModel {
  int label = 0;
  double intercept = 0;
  std::vector<std::int64_t> genes;  ///< Strongest first.
  std::vector<double> weights;
};

/// For each of this rank's samples: its length of follow-up, and 1 if that ended in the event or 0.
struct Survival {
  std::vector<double> times;
  std::vector<int> events;
};

struct Response {
  std::vector<double> values;
};

/// Of this rank's samples. Classes are numbered from 0 without gaps.
using Outcomes = std::variant<std::vector<int>, Survival, Response>;

/// A panel size of `ladder`.
struct PanelLoss {
  std::int64_t size = 0;
  double loss = 0;  ///< On held-out samples.
};

/// In the linear part of a model, a value of a gene beyond these counts as the nearer of them.
struct GeneLimits {
  std::int64_t gene = 0;
  double low = 0;
  double high = 0;
};

struct Model {
  /// What the linear part of `models` gives: log-odds, the inputs of a softmax, a log hazard ratio
  /// or the response. The last two have one entry there.
  enum class Kind : std::uint8_t { log_odds, softmax, log_hazard, response };

  std::vector<ClassModel> models;  ///< Of class 1 if there are two classes; otherwise of each.
  bool converged = false;
  Kind kind = Kind::log_odds;
  std::vector<double> event_times;        ///< Rising,
  std::vector<double> cumulative_hazard;  ///< and Breslow's baseline there.
  std::vector<PanelLoss> curve;           ///< From `ladder`, largest first.
  std::int64_t suggested_size = 0;
  std::int64_t columns = 0;  ///< Of the rows that it was fitted on.
  std::vector<std::string> warnings;
  std::vector<GeneLimits> limits;  ///< From `ladder`, for each of its genes.
  std::vector<DataFinding> findings;
  /// What `predict` checks new samples against. Without it, they are taken on trust.
  std::shared_ptr<const void> training;
};

struct GeneRanking {
  std::vector<std::int64_t> genes;  ///< All of them, best first.
  std::vector<double> scores;       ///< In the same order.
  bool converged = false;
  std::vector<std::string> warnings;
  std::vector<DataFinding> findings;
};

struct Predictions {
  int columns = 0;             ///< One a class; otherwise one, then one for each horizon.
  std::vector<double> values;  ///< Sample after sample: probabilities, or a risk or a response.
  std::vector<std::string> warnings = {};
  std::vector<DataFinding> findings = {};
};

/// Stratified folds.
struct FoldChoice {
  std::int64_t folds = 10;
  std::int64_t repeats = 1;
  std::vector<int> groups = {};  ///< Empty, or a number for each sample: no fold parts a group.
};

/// A metric on held-out samples, and its 95% interval or NaN.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct CrossValidation {
  std::map<std::string, Estimate> metrics;  ///< Named as in `cosift cv`.
  /// Each sample's fold, from 0, in the first repeat, and what that fold's model said of it. An
  /// empty sample has −1 and NaN.
  std::vector<int> folds;
  Predictions predictions;
  std::vector<std::int64_t> genes;  ///< Those that any fold chose, most often first.
  std::vector<double> frequencies;  ///< Their shares of the folds.
  bool converged = false;
  std::vector<std::string> warnings;
  std::vector<DataFinding> findings;
};

#pragma GCC visibility push(default)

/// A method without a name is `ladder`.
Model fit(MPI_Comm comm, const RowBlock& rows, const Outcomes& outcomes,
          const MethodChoice& method = {}, const Checks& checks = {});

/// `rows` has the columns that the model was fitted on. A survival model also gives the
/// probability of outliving each horizon. An empty sample gets NaN. Samples on another scale than
/// in training are refused, unless the checks are off.
Predictions predict(MPI_Comm comm, const RowBlock& rows, const Model& model,
                    const std::vector<double>& horizons = {}, const Checks& checks = {});

/// The genes are chosen anew in each fold.
CrossValidation cross_validate(MPI_Comm comm, const RowBlock& rows, const Outcomes& outcomes,
                               const MethodChoice& method = {}, const FoldChoice& folds = {},
                               const Checks& checks = {});

/// Ranks the genes without labels.
GeneRanking select_genes(MPI_Comm comm, const RowBlock& rows,
                         const MethodChoice& method = {"ucmaufs"}, const Checks& checks = {});

#pragma GCC visibility pop

}  // namespace v1
}  // namespace cosift
