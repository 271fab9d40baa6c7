#include "drivers/results/outcome_charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "drivers/results/cuts.h"
#include "engine/evaluate/even_choice.h"

namespace cosift {
namespace {

constexpr Index most_points = 200;
constexpr std::array risk_names{"low risk", "middle risk", "high risk"};

// Points at even steps along the ROC curve. Even steps in rank would skip a rare class's rise.
std::vector<CurvePoint> thinned(const std::vector<CurvePoint>& points, Index most) {
  if (std::ssize(points) <= most) return points;
  const CurvePoint all = points.back();
  const auto step_of = [&](const CurvePoint& point) {
    return std::floor((point.members / all.members + point.others / all.others) / 2 * real(most));
  };
  std::vector<CurvePoint> kept{points[0]};
  for (std::size_t k = 1; k + 1 < points.size(); ++k) {
    // Tied scores make a jump, which needs both its ends.
    if (step_of(points[k]) > step_of(kept.back()) ||
        step_of(points[k + 1]) > step_of(points[k]) + 1)
      kept.push_back(points[k]);
  }
  kept.push_back(all);
  return kept;
}

// A series is a method if there are two classes, and a class otherwise.
void add_curves(Record& record, const std::string& method, const std::string& series,
                const PredictionTable& table, const std::vector<int>& labels, int target) {
  const ClassCurve curve = ClassCurve::of(table, labels, target);
  if (!curve.has_both()) return;
  const CurvePoint all = curve.points.back();
  const std::vector<CurvePoint> shown =
      thinned(curve.points, std::clamp<Index>(10 * most_points / table.classes, 20, most_points));
  for (Index k = 0; k < std::ssize(shown); ++k) {
    const auto [members, others] = shown[k];
    record.table("roc", {"method", "series", "step", "false_rate", "true_rate"})
        .add(method, series, k, others / all.others, members / all.members);
    if (k > 0)
      record.table("precision_recall", {"method", "series", "step", "recall", "precision"})
          .add(method, series, k, members / all.members, members / (members + others));
  }
  const Index bins = table.samples() < 200 ? 5 : 10;
  std::vector<std::array<double, 3>> totals(bins);
  for (Index i = 0; i < table.samples(); ++i) {
    const double probability = std::exp(table.of(i)[target]);
    auto& [size, predicted, observed] =
        totals[std::min(static_cast<Index>(probability * real(bins)), bins - 1)];
    ++size;
    predicted += probability;
    observed += labels[i] == target ? 1 : 0;
  }
  for (const auto& [size, predicted, observed] : totals) {
    if (size > 0)
      record.table("calibration", {"method", "series", "predicted", "observed", "samples"})
          .add(method, series, predicted / size, observed / size, size);
  }
}

// 1, 2 or 5 times a power of ten, such that at most six fit into `range`.
double round_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 6)));
  for (const double factor : {1, 2, 5}) {
    if (6 * factor * power >= range) return factor * power;
  }
  return 10 * power;
}

}  // namespace

void draw_classes(Record& record, const std::string& method, const std::vector<Indices>& confusion,
                  const PredictionTable& scored, const std::vector<int>& labels,
                  const Cohort& cohort) {
  const Names& classes = cohort.outcome.classes;
  Table& counts = record.table("confusion", {"method", "label", "predicted", "count", "share"});
  for (int c = 0; c < std::ssize(classes); ++c) {
    if (classes.size() > 2 || c == cohort.outcome.positive)
      add_curves(record, method, classes.size() == 2 ? method : classes[c], scored, labels, c);
    const double total = std::max(1.0, real(std::reduce(confusion[c].begin(), confusion[c].end())));
    for (int k = 0; k < std::ssize(classes); ++k) {
      if (k == c || confusion[c][k] > 0 || classes.size() == 2)
        counts.add(method, classes[c], classes[k], confusion[c][k], real(confusion[c][k]) / total);
    }
  }
}

void draw_survival(Record& record, const std::string& method, const RiskGroups& groups) {
  Table& table = record.table("kaplan_meier",
                              {"method", "group", "time", "survival", "at_risk", "kind", "title"});
  const Names names(risk_names.begin(), risk_names.end());
  const std::string title =
      groups.log_rank_p ? fmt::format("log-rank p = {:.2g}", *groups.log_rank_p) : "";
  double last = 0;
  for (const auto& curve : groups.curves)
    last = std::max(last, curve.empty() ? 0 : curve.back().time);
  const double step = last > 0 ? round_step(last) : 1;
  for (std::size_t g = 0; g < names.size(); ++g) {
    const std::vector<SurvivalStep>& curve = groups.curves[g];
    if (curve.empty()) continue;
    table.add(method, names[g], 0, 1, curve[0].at_risk, "step", title);
    for (const SurvivalStep& point : pick(curve, spread_over(std::ssize(curve), 2 * most_points))) {
      table.add(method, names[g], point.time, point.survival, point.at_risk, "step", title);
      if (point.censored > 0)
        table.add(method, names[g], point.time, point.survival, point.at_risk, "censored", title);
    }
    for (int k = 0; k * step <= last; ++k) {
      const auto next = std::ranges::lower_bound(curve, k * step, {}, &SurvivalStep::time);
      table.add(method, names[g], k * step, NAN, next == curve.end() ? 0 : next->at_risk, "at_risk",
                title);
    }
  }
}

void list_horizons(Record& record, const std::string& method, const RiskGroups& groups,
                   const std::vector<double>& horizons) {
  for (const double horizon : horizons) {
    for (std::size_t g = 0; g < risk_names.size(); ++g) {
      const std::vector<SurvivalStep>& curve = groups.curves[g];
      if (curve.empty()) continue;
      Index events = 0;
      double survival = 1;
      for (const SurvivalStep& step : curve) {
        if (step.time > horizon) break;
        events += step.events;
        survival = step.survival;
      }
      const auto next = std::ranges::lower_bound(curve, horizon, {}, &SurvivalStep::time);
      const bool has_ended = next == curve.end();
      record
          .table("horizons",
                 {"group", "method", "horizon", "samples", "events", "at_risk", "survival"})
          .add(risk_names[g], method, horizon, curve[0].at_risk, events,
               has_ended ? 0 : next->at_risk, has_ended && survival > 0 ? NAN : survival);
    }
  }
}

void draw_regression(Record& record, const std::string& method,
                     const std::vector<double>& predicted, const std::vector<double>& observed) {
  Table& table = record.table("predicted_observed", {"method", "observed", "predicted"});
  // Spread over the errors, so that the largest either way are among them.
  Indices order = sequence(std::ssize(observed));
  std::ranges::stable_sort(order, {}, [&](Index i) { return predicted[i] - observed[i]; });
  for (const Index i : pick(order, spread_over(std::ssize(order), 10 * most_points)))
    table.add(method, observed[i], predicted[i]);
  if (std::ssize(order) > 10 * most_points)
    note_cut(record, "predicted_observed", std::ssize(order),
             fmt::format("It has {} of the {} samples, evenly spread over the errors and with the "
                         "largest either way; predictions.tsv has all.",
                         10 * most_points, order.size()));
}

}  // namespace cosift
