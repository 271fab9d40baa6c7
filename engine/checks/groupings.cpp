#include "engine/checks/groupings.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/base/significance.h"
#include "engine/evaluate/survival.h"

namespace cosift {
namespace {

// A one-way analysis of variance.
struct MeanSquares {
  double within = 0;
  double total = 0;
  Index repeats = 0;  // The degrees of freedom within the sets.
  double mean = 0;

  MeanSquares(const std::vector<Indices>& sets, const std::function<double(Index)>& value_of) {
    Index count = 0;
    for (const Indices& set : sets) {
      double set_mean = 0;
      for (Index k = 0; k < std::ssize(set); ++k) {
        const double value = value_of(set[k]);
        const double step = value - set_mean;
        const double overall_step = value - mean;
        within += step * (value - (set_mean += step / real(k + 1)));
        total += overall_step * (value - (mean += overall_step / real(++count)));
      }
    }
    repeats = count - std::ssize(sets);
    within /= real(repeats);
    total /= real(count - 1);
  }

  // NaN if no set has two samples, or if all values are equal.
  double nesting() const { return 1 - within / total; }
};

MeanSquares of_stratum(const std::vector<Indices>& sets, const std::vector<int>& strata, int code) {
  return {sets, [&](Index i) { return real(strata[i] == code); }};
}

constexpr double nearly_nested = 0.8;

// A rare class leaves most small sets pure by chance.
bool is_confounded(const std::vector<Indices>& sets, const MeanSquares& stratum) {
  double evidence = 0;
  for (const Indices& set : sets)
    evidence -=
        std::log(std::pow(stratum.mean, set.size()) + std::pow(1 - stratum.mean, set.size()));
  // Three cases and three controls in two batches are still worth a word.
  return stratum.nesting() >= nearly_nested && evidence > std::log(sets.size() == 2 ? 10 : 200);
}

}  // namespace

std::vector<Indices> Grouping::sets() const {
  std::vector<Indices> found = members_of(codes);
  std::erase_if(found, [&](const Indices& set) { return codes[set[0]] == unlabelled; });
  return found;
}

double nesting(const std::vector<Indices>& sets, const Outcome& outcome) {
  if (outcome.kind != OutcomeKind::classes)
    return MeanSquares(sets, [&](Index i) { return outcome.measurements()[i]; }).nesting();
  double within = 0;
  double total = 0;
  for (int label = 0; label < outcome.class_count(); ++label) {
    const MeanSquares squares = of_stratum(sets, outcome.labels, label);
    within += squares.within;
    total += squares.total;
  }
  return 1 - within / total;
}

Findings confounding(const Grouping& batches, const Outcome& outcome) {
  const std::vector<Indices> sets = batches.sets();
  std::string what;
  if (outcome.kind == OutcomeKind::classes) {
    const Names alone = pick(outcome.classes, where(outcome.class_count(), [&](Index label) {
                               return is_confounded(
                                   sets, of_stratum(sets, outcome.labels, static_cast<int>(label)));
                             }));
    if (alone.size() == outcome.classes.size()) {
      what = "the class";
    } else if (!alone.empty()) {
      what = fmt::format("being of the class {}", list_names(alone, 5));
    }
  } else if (outcome.kind == OutcomeKind::survival) {
    if (is_confounded(sets, of_stratum(sets, outcome.events, 1))) what = "the event";
  } else {
    const MeanSquares squares(sets, [&](Index i) { return outcome.responses[i]; });
    if (squares.repeats >= 10 && squares.nesting() >= nearly_nested) what = "the response";
  }
  if (what.empty()) return {};
  return {{Finding::Kind::outcome_is_batch, batches.subject, Finding::Action::warned,
           fmt::format("{} is confounded with {}: the samples that share a value there nearly "
                       "always share the outcome. The genes may tell those batches apart, and not "
                       "the outcome. {}",
                       what, batches.source,
                       std::ssize(sets) >= 2 * std::max(2, outcome.class_count())
                           ? fmt::format("⟦group-column={}⟧ tests a model on batches that it has "
                                         "not seen.",
                                         batches.subject)
                           : "Only samples of several outcomes in one batch can settle that.")}};
}

Findings unused_study(const Grouping& studies, const Outcome& outcome) {
  constexpr double least_share = 0.05;
  constexpr double most_p = 1e-3;
  const std::vector<Indices> sets = studies.sets();
  // Studies of cells differ in their mix of types, which standardising would take for a shift.
  if (!studies.names_studies || sets.size() < 2 || outcome.class_count() > 2) return {};
  const double share = nesting(
      sets,
      outcome.kind == OutcomeKind::survival
          ? Outcome{.kind = OutcomeKind::continuous,
                    .responses = martingale_residuals(outcome, std::vector<double>(outcome.size()))}
          : outcome);
  const double between = real(sets.size() - 1);
  const double within =
      real(outcome.size() - std::ranges::count(studies.codes, unlabelled)) - between - 1;
  if (std::isnan(share) || share < least_share || share >= 1 ||
      f_tail(((between + within) / (1 - share) - within) / between, between, within) > most_p)
    return {};
  return {{Finding::Kind::unused_study, studies.subject, Finding::Action::warned,
           fmt::format("{} explains {:.0f}% of the variation in the outcome, and is not used. The "
                       "genes may learn the study, and then score better than they would within "
                       "one. Add ⟦study-column={}⟧.",
                       studies.source, 100 * share, studies.subject)}};
}

}  // namespace cosift
