#include "drivers/results/outcome_charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace cosift {
namespace {

constexpr Index most_points = 200;
// More lines than colours cannot be told apart.
constexpr Index most_classes_drawn = 12;

// Evenly spread positions below `count`, the first and the last among them.
Indices spread_over(Index count, Index most) {
  Indices positions = sequence(std::min(count, most));
  if (count > most) {
    for (Index& k : positions) k = k * (count - 1) / (most - 1);
  }
  return positions;
}

void add_curves(Record& record, const std::string& series, const ClassTable& table,
                const std::vector<int>& labels, int target) {
  const ClassCurve curve = ClassCurve::of(table, labels, target);
  if (!curve.has_both()) return;
  const CurvePoint all = curve.points.back();
  const std::vector<CurvePoint> shown =
      pick(curve.points, spread_over(std::ssize(curve.points), most_points));
  for (Index k = 0; k < std::ssize(shown); ++k) {
    const auto [members, others] = shown[k];
    record.table("roc", {"series", "step", "false_rate", "true_rate"})
        .add(series, k, others / all.others, members / all.members);
    if (k > 0)
      record.table("precision_recall", {"series", "step", "recall", "precision"})
          .add(series, k, members / all.members, members / (members + others));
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
      record.table("calibration", {"series", "predicted", "observed", "samples"})
          .add(series, predicted / size, observed / size, size);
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
                  const ClassTable& scored, const std::vector<int>& labels, const Cohort& cohort) {
  const Names& classes = cohort.classes;
  Table& counts = record.table("confusion", {"label", "predicted", "count", "share"});
  const bool is_first = counts.rows().empty();
  for (int c = 0; c < std::ssize(classes); ++c) {
    if (classes.size() == 2 ? c == cohort.positive : is_first && c < most_classes_drawn)
      add_curves(record, classes.size() == 2 ? method : classes[c], scored, labels, c);
    const double total = std::max(1.0, real(std::reduce(confusion[c].begin(), confusion[c].end())));
    for (std::size_t k = 0; k < classes.size() && is_first; ++k)
      counts.add(classes[c], classes[k], confusion[c][k], real(confusion[c][k]) / total);
  }
}

void draw_survival(Record& record, const std::string& method, const RiskGroups& groups) {
  Table& table =
      record.table("kaplan_meier", {"group", "time", "survival", "at_risk", "kind", "title"});
  if (!table.rows().empty()) return;
  const Names names{"low risk", "middle risk", "high risk"};
  const std::string title = groups.log_rank_p
                                ? fmt::format("{}: log-rank p = {:.2g}", method, *groups.log_rank_p)
                                : method;
  double last = 0;
  for (const auto& curve : groups.curves)
    last = std::max(last, curve.empty() ? 0 : curve.back().time);
  const double step = last > 0 ? round_step(last) : 1;
  for (std::size_t g = 0; g < names.size(); ++g) {
    const std::vector<SurvivalStep>& curve = groups.curves[g];
    if (curve.empty()) continue;
    table.add(names[g], 0, 1, curve[0].at_risk, "step", title);
    for (const SurvivalStep& point : pick(curve, spread_over(std::ssize(curve), 2 * most_points))) {
      table.add(names[g], point.time, point.survival, point.at_risk, "step", title);
      if (point.censored > 0)
        table.add(names[g], point.time, point.survival, point.at_risk, "censored", title);
    }
    for (int k = 0; k * step <= last; ++k) {
      const auto next = std::ranges::lower_bound(curve, k * step, {}, &SurvivalStep::time);
      table.add(names[g], k * step, NAN, next == curve.end() ? 0 : next->at_risk, "at_risk", title);
    }
  }
}

void draw_regression(Record& record, const std::vector<double>& predicted,
                     const std::vector<double>& observed) {
  Table& table = record.table("predicted_observed", {"observed", "predicted"});
  if (!table.rows().empty()) return;
  for (const Index i : spread_over(std::ssize(observed), 10 * most_points))
    table.add(observed[i], predicted[i]);
}

}  // namespace cosift
