#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/cohort/training_set.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// One selected feature of a linear model.
struct Term {
  Index feature = 0;      ///< A column of the input.
  double weight = 0;      ///< On the input's scale.
  double std_weight = 0;  ///< Per standard deviation of the training samples.
  double std_error = 0;   ///< The posterior standard deviation of std_weight; NaN if there is none.
  double mean = 0;        ///< Of the training samples. It stands in for a missing value.
};

/// A value of a feature beyond these counts as the nearer of them. They are on the input's scale.
struct Limits {
  Index feature = 0;
  double low = -INFINITY;
  double high = INFINITY;
};

/// Platt's map from a model's margin to its log-odds.
struct Calibration {
  double slope = 1;
  double offset = 0;
};

/// One margin of a model. With the logistic link it is the log-odds of one class against the rest.
struct LinearPredictor {
  int target = 0;
  double intercept = 0;
  std::vector<Term> terms;                     ///< Largest |std_weight| first.
  std::vector<double> covariate_weights = {};  ///< On the input's scale.
  Calibration calibration = {};
  double lambda = NAN;  ///< The penalty of a lasso or an elastic net.

  /// With no terms, as if each gene had its training mean.
  LinearPredictor at_means() const;
};

/// What the margins of a model's parts are.
enum class Link : std::uint8_t {
  logistic,    ///< Log-odds, each of one class against the rest.
  softmax,     ///< Log-probabilities of the classes, up to a common term.
  log_hazard,  ///< The log hazard ratio to a sample at the training means.
  identity,    ///< The response.
};

/// Breslow's estimate of the hazard at a risk of zero.
struct BaselineHazard {
  std::vector<double> times;       ///< Of the training events, rising.
  std::vector<double> cumulative;  ///< Up to and with each of those.

  /// The probability of no event up to and at `time`.
  double survival(double time, double risk) const;
};

/// How probabilities become calls. By default the likeliest class is called.
struct Calling {
  double threshold = NAN;  ///< Of two classes, the probability from which the positive is called.
  double least_probability = 0;  ///< There is no call unless some class has this much.
  bool withholds_atypical = false;

  bool has_threshold() const { return !std::isnan(threshold); }
  bool withholds() const { return least_probability > 0 || withholds_atypical; }
  bool is_default() const { return !has_threshold() && !withholds(); }
};

constexpr int no_call = -1;

struct TypicalGene {
  Index feature = 0;
  std::vector<double> class_means;  ///< Of its standardised and limited values.
};

/// What the classes looked like in training, for telling whether a sample is like its call.
struct Typicality {
  std::vector<TypicalGene> genes = {};  ///< Rising, and each with a weight in the model.
  /// For each class, the median cosine between its samples and its mean; zero if there is none.
  std::vector<double> usual_cosines = {};
  double limit = 0;  ///< Of a standardised value's size.

  bool is_learned() const { return !usual_cosines.empty(); }
};

/// Below this a sample is atypical.
constexpr double least_typicality = 0.6;

/// One part for each class if there are more than two, and otherwise one in all.
struct LinearModel {
  int classes = 2;
  std::vector<LinearPredictor> parts;
  Link link = Link::logistic;
  BaselineHazard baseline = {};     ///< For survival; of all strata together.
  Calling calling = {};             ///< For classes.
  std::vector<Limits> limits = {};  ///< Of all its features, or of none.
  /// If not zero, each sample is first scaled to this total over the model's own features.
  double panel_total = 0;
  Typicality typicality = {};  ///< No checkpoint holds it: it is learned after the fit.
  std::map<int, BaselineHazard> by_stratum = {};  ///< Of the strata in training, if there are any.
  std::vector<double> risk_cuts = {};             ///< Between the three risk groups; or none.

  OutcomeKind outcome() const;
  /// A stratum that was not in training gets that of its level in all studies, or else of all
  /// samples.
  const BaselineHazard& baseline_of(int stratum) const;

  /// The features that any part uses, rising.
  Indices features() const;
  /// The same by their largest standardised weight.
  Indices strongest_first() const;
  /// The limits of each of so many columns; infinite for those that have none.
  std::vector<Limits> limits_by_column(Index columns) const;
  /// Replaces each feature j by `new_number[j]`.
  void renumber(const Indices& new_number);
};

/// A value for each sample and class.
struct PredictionTable {
  int classes = 2;
  std::vector<double> values;           ///< Sample after sample.
  std::vector<int> calls = {};          ///< For each sample; empty if all are the likeliest class.
                                        ///< For survival, the risk groups, if there are any.
  std::vector<double> typicality = {};  ///< Samples past its end have none.

  Index samples() const { return std::ssize(values) / classes; }
  std::span<double> of(Index sample) {
    return std::span(values).subspan(sample * classes, classes);
  }
  std::span<const double> of(Index sample) const {
    return std::span(values).subspan(sample * classes, classes);
  }
  void append(std::span<const double> row) { values.insert(values.end(), row.begin(), row.end()); }
  /// Adds a sample of another table, with its call and typicality.
  void append(const PredictionTable& from, Index sample);
  /// The class with the largest value; the first of those that are equal to rounding.
  int best(Index sample) const;
  /// A class, or no_call.
  int call(Index sample) const { return calls.empty() ? best(sample) : calls[sample]; }
  /// NaN if it has none.
  double typicality_of(Index sample) const {
    return sample < std::ssize(typicality) ? typicality[sample] : NAN;
  }
  bool is_atypical(Index sample) const { return typicality_of(sample) < least_typicality; }

  /// Collective. The samples of all ranks, on the root.
  PredictionTable gathered(const Communicator& comm) const;
};

/// For each part, the margins of this rank's samples.
std::vector<std::vector<double>> margins_of(const LinearModel& model, const Samples& samples,
                                            const Covariates& covariates);

/// For classes, the natural logarithms of the probabilities of this rank's samples, which are
/// finite at any margin. Otherwise one column, of each sample's risk or predicted value.
PredictionTable predictions(const LinearModel& model, const Samples& samples,
                            const Covariates& covariates = {});

/// The tertiles of some held-out risks, as a model's risk_cuts.
std::vector<double> tertiles_of(std::vector<double> risks);

/// Sets a table's calls, as the model's Calling or its risk_cuts say.
void make_calls(PredictionTable& table, const LinearModel& model);

/// Predictions from some samples' margins, given for each part.
PredictionTable predictions_from(const LinearModel& model,
                                 const std::vector<std::vector<double>>& margins);

}  // namespace cosift
