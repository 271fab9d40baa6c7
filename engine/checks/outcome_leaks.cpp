#include "engine/checks/outcome_leaks.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "engine/checks/some_values.h"

// A marker varies within a class, however well it separates the classes, and a copy of the outcome
// does not. All genes are screened on a few samples, and those that pass are judged on many.

namespace cosift {
namespace {

using Values = std::vector<double>;

struct Match {
  double evidence = 0;  // −ln of the chance that shuffled values match as well.
  bool is_exact = true;
  bool has_few_levels = false;
  bool may_be_count = false;  // Of a marker, unless the other features are no counts.
};

double log_factorial(Index count) {
  double sum = 0;
  for (Index k = 2; k <= count; ++k) sum += std::log(real(k));
  return sum;
}

// ln of the number of orders in which the values can stand.
double log_orders(const Values& values) {
  double orders = log_factorial(std::ssize(values));
  for (const double level : distinct(values))
    orders -= log_factorial(std::ranges::count(values, level));
  return orders;
}

// The outcomes of some samples from each class, or of some events and some censored times.
class Probe {
 public:
  // `tolerance` is the share of a class that may stray from its code.
  Probe(const Outcome& outcome, Index size, double tolerance) : tolerance_(tolerance) {
    constexpr Index most_strata = 100;
    const Indices known = outcome.known();
    std::vector<Indices> strata = members_of(pick(outcome.sampling_strata(), known));
    std::ranges::stable_sort(strata, std::greater(), &Indices::size);
    strata = first_of(strata, most_strata);
    for (const Indices& members : strata) {
      const Index share = std::max<Index>(3, size / std::ssize(strata));
      positions_ = concatenated(positions_, pick(known, evenly_spaced(members, share)));
    }
    std::ranges::sort(positions_);
    outcome_ = outcome.subset(positions_);
    strata_ = members_of(outcome_.sampling_strata());
    if (outcome.kind == OutcomeKind::classes) return;
    // Days to death may be given for the dead alone, and days of follow-up for the living.
    ordered_ = strata_;
    if (strata_.size() > 1) ordered_.push_back(sequence(outcome_.size()));
  }

  const Indices& positions() const { return positions_; }

  std::optional<Match> match(const Values& x) const {
    if (const auto coded = codes_strata(x)) return coded;
    if (const auto staged = refines_classes(x)) return staged;
    for (const Indices& members : ordered_) {
      if (const auto ordered = keeps_order(x, members)) return ordered;
    }
    return outcome_.kind == OutcomeKind::survival ? repeats_times(x) : std::nullopt;
  }

 private:
  std::optional<Match> codes_strata(const Values& x) const {
    if (strata_.size() < 2) return {};
    Index strays = 0;
    Values codes;
    for (const Indices& members : strata_) {
      // Boyer and Moore's vote for a majority.
      double code = NAN;
      Index lead = 0;
      Index known = 0;
      for (const Index i : members) {
        if (std::isnan(x[i])) continue;
        if (lead == 0) code = x[i];
        lead += x[i] == code ? 1 : -1;
        ++known;
      }
      const Index own = known - std::ranges::count(members, code, [&](Index i) { return x[i]; });
      if (real(own) > tolerance_ * real(known)) return {};
      strays += own;
      codes.resize(codes.size() + known, code);
    }
    if (std::ranges::adjacent_find(codes, std::not_equal_to()) == codes.end()) return {};
    return Match{log_orders(codes) - real(strays) * std::log(real(codes.size())), strays == 0,
                 true};
  }

  // A stage that is 0 in the controls, or the number of a subtype.
  std::optional<Match> refines_classes(const Values& x) const {
    if (outcome_.kind != OutcomeKind::classes) return {};
    std::vector<std::pair<double, int>> levels;
    for (Index i = 0; i < std::ssize(x); ++i) {
      const auto level = std::ranges::find(levels, x[i], &std::pair<double, int>::first);
      if (level != levels.end() && level->second != outcome_.labels[i]) return {};
      if (level != levels.end() || std::isnan(x[i])) continue;
      if (x[i] != std::round(x[i]) || levels.size() >= std::min(x.size() / 3, 4 * strata_.size()))
        return {};
      levels.emplace_back(x[i], outcome_.labels[i]);
    }
    if (levels.size() <= strata_.size()) return {};
    return Match{log_orders(converted<double>(outcome_.labels)) -
                     real(levels.size()) * std::log(real(strata_.size())),
                 false, true, true};
  }

  // In any unit, on any scale, rounded or not. A gene would need a correlation of 0.999.
  std::optional<Match> keeps_order(const Values& x, const Indices& members) const {
    constexpr Index least_samples = 8;
    const Values& y = outcome_.measurements();
    const Index count = std::ssize(members);
    if (count < least_samples) return {};
    const double allowed = 0.15 * tolerance_ * real(count * (count - 1) / 2);
    Index pairs = 0;
    Index rising = 0;
    Index falling = 0;
    Index untied = 0;
    for (Index a = 1; a < count; ++a) {
      for (Index b = 0; b < a; ++b) {
        const double step = y[members[a]] - y[members[b]];
        const double product = step * (x[members[a]] - x[members[b]]);
        pairs += Index{step != 0 && !std::isnan(product)};
        untied += Index{step == 0 && std::abs(x[members[a]] - x[members[b]]) > 0};
        rising += Index{product > 0};
        falling += Index{product < 0};
      }
      if (real(std::min(rising, falling)) > allowed) return {};
    }
    // A marker varies among the samples of one dose, however well it parts the doses.
    if (20 * untied > count * (count - 1)) return {};
    // A mutation may well part the high responses from the low ones.
    const Index strays = std::min(rising, falling);
    if (pairs == 0 || 4 * (rising + falling) < 3 * pairs ||
        real(strays) > 0.15 * tolerance_ * real(rising + falling))
      return {};
    Values known = pick(x, members);
    std::erase_if(known, [](double value) { return std::isnan(value); });
    const Index size = std::ssize(known);
    return Match{log_orders(known) - log_factorial(size + strays) + log_factorial(size) +
                 log_factorial(strays)};
  }

  // Another endpoint, such as progression, has the same time in the patients who never reached it.
  std::optional<Match> repeats_times(const Values& x) const {
    constexpr Index least_times = 8;
    const Indices same = where(std::ssize(x), [&](Index i) { return x[i] == outcome_.times[i]; });
    if (3 * same.size() < x.size() || std::ssize(distinct(pick(x, same))) < least_times) return {};
    return Match{log_orders(pick(x, same))};
  }

  double tolerance_;
  Indices positions_;
  Outcome outcome_;
  std::vector<Indices> strata_;
  std::vector<Indices> ordered_;
};

// What the features other than the suspects are like, in the screened samples.
struct OtherFeatures {
  Index varying = 0;
  Index with_few_levels = 0;
  std::set<double> codes;  // If all have the same few values, as genotypes and marks do.

  OtherFeatures(const Matrix& screened, const Indices& suspects) {
    constexpr std::size_t most_codes = 5;
    for (Index j = 0; j < screened.rows(); ++j) {
      if (std::ranges::binary_search(suspects, j)) continue;
      Values values(screened.row(j).begin(), screened.row(j).end());
      std::erase_if(values, [](double value) { return std::isnan(value); });
      const Values levels = distinct(std::move(values));
      varying += Index{levels.size() > 1};
      with_few_levels += Index{levels.size() == 2 || levels.size() == 3};
      if (codes.size() <= most_codes) codes.insert(levels.begin(), levels.end());
    }
    if (codes.size() > most_codes) codes.clear();
  }

  bool have_values_of(const Vector& feature) const {
    return std::ranges::all_of(feature,
                               [&](double x) { return std::isnan(x) || codes.contains(x); });
  }
};

Finding leak_finding(const std::string& name, const Match& match, bool is_set_aside) {
  const std::string cause = fmt::format("the feature '{}' {}reproduces the outcome", name,
                                        match.is_exact ? "" : "very nearly ");
  if (is_set_aside) {
    return {Finding::Kind::outcome_in_genes, name, Finding::Action::set_aside,
            fmt::format("{}, so it was set aside. If it is a real measurement, keep it with "
                        "⟦measured={}⟧.",
                        cause, name)};
  }
  return {
      Finding::Kind::outcome_in_genes, name, Finding::Action::warned,
      fmt::format(
          "{}. It was kept, since nothing else sets it apart from the other features. Remove it "
          "if it is a copy of the outcome, or confirm it with ⟦measured={}⟧.",
          cause, name)};
}

}  // namespace

OutcomeLeaks outcome_leaks(const Samples& samples, const Outcome& outcome, const NameOf& name_of,
                           const Names& measured) {
  const Probe screen(outcome, 32, 0.25);
  const Probe trial(outcome, 600, 0.1);
  const auto matches = [](const Probe& probe, const Matrix& values) {
    std::vector<std::pair<Index, Match>> found;
    Values gene(values.cols());
    for (Index j = 0; j < values.rows() && !gene.empty(); ++j) {
      std::ranges::copy(values.row(j), gene.begin());
      if (const auto match = probe.match(gene)) found.emplace_back(j, *match);
    }
    return found;
  };
  const Matrix screened = values_on_root(samples, screen.positions(), samples.features);
  const Indices passed = each(matches(screen, screened), &std::pair<Index, Match>::first);
  const Indices columns = pick(samples.features, passed);
  const auto found = matches(
      trial, values_on_root(samples, passed.empty() ? Indices() : trial.positions(), columns));
  if (found.empty()) return {};

  const OtherFeatures others(screened, pick(passed, each(found, &std::pair<Index, Match>::first)));
  OutcomeLeaks leaks;
  for (const auto& [k, match] : found) {
    const Index rivals = match.has_few_levels ? others.with_few_levels : others.varying;
    const std::string name = name_of(columns[k]);
    if (match.evidence < std::log(100 * real(rivals) + 10) || find_name(measured, name)) continue;
    const bool is_like_codes =
        others.varying == 0 || others.have_values_of(screened.row(passed[k]));
    const bool is_unlike_others =
        !is_like_codes && (match.is_exact || 50 * rivals <= others.varying);
    if (!is_unlike_others && !match.is_exact && (is_like_codes || match.may_be_count)) continue;
    if (is_unlike_others) leaks.set_aside.push_back(columns[k]);
    leaks.findings.push_back(leak_finding(name, match, is_unlike_others));
  }
  return leaks;
}

}  // namespace cosift
