#include "engine/checks/outside_training.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/base/error.h"
#include "engine/checks/some_values.h"

namespace cosift {
namespace {

// Counts and intensities are below 2³⁰.
constexpr double top_of_logarithms = 30;
// Fewer samples may be unusual ones from the training platform.
constexpr Index least_for_a_platform = 3;

std::string some_samples(const Cohort& cohort, const Indices& samples) {
  Names names(samples.size());
  constexpr Index most_named = 10;
  for (Index k = 0; k < std::min(most_named, std::ssize(samples)); ++k)
    names[k] = cohort.sample_name(samples[k]);
  return list_names(names, most_named);
}

// How one sample compares with training. An excess is in deviations beyond a gene's usual range.
struct SampleStanding {
  double typical_excess = 0;   // The median over the reference genes, or zero if that is negative.
  double weighted_excess = 0;  // The mean over the model's strongest, by their influence.
  double largest = 0;
  int genes = 0;
  int too_large_for_logs = 0;
  bool has_fractions = false;
  bool is_remembered = false;

  // With few genes, most can be extreme by chance.
  double clear_excess() const { return typical_excess - 6.0 / std::max(genes, 1); }
};

double highest_usual(const TrainingProfile& profile) {
  double highest = 0;
  for (const ReferenceGene& gene : profile.genes) highest = std::max(highest, gene.usual.high);
  return highest;
}

Index present_references(const TrainingProfile& profile, Index first_genes) {
  return std::count_if(profile.genes.begin(), profile.genes.begin() + first_genes,
                       [](const auto& gene) { return gene.column != ReferenceGene::absent; });
}

SampleStanding standing_of(const std::vector<double>& values, const TrainingProfile& profile,
                           double too_large) {
  SampleStanding standing;
  std::vector<double> excesses;
  double influence = 0;
  for (std::size_t j = 0; j < values.size(); ++j) {
    const ReferenceGene& gene = profile.genes[j];
    const double value = values[j];
    // A gene that the model does not need may have been filled with zeros at no cost.
    if (std::isnan(value) || (value == 0 && gene.influence == 0 && gene.zero_share == 0)) continue;
    ++standing.genes;
    standing.largest = std::max(standing.largest, value);
    standing.too_large_for_logs += value > too_large ? 1 : 0;
    standing.has_fractions = standing.has_fractions || value > std::floor(value);
    influence += gene.influence;
    if (value >= gene.usual.low && value <= gene.usual.high) continue;
    excesses.push_back(gene.usual.excess(value));
    // A gene that is often zero has a long tail, of which training may have seen little.
    if (!profile.is_measured || gene.zero_share <= 0.25)
      standing.weighted_excess += gene.influence * excesses.back();
  }
  if (influence > 0) standing.weighted_excess /= influence;
  if (2 * std::ssize(excesses) > standing.genes) {
    excesses.resize(standing.genes);
    standing.typical_excess = median_of(std::move(excesses));
  }
  return standing;
}

std::vector<SampleStanding> local_standings(const TrainingProfile& profile,
                                            const Samples& samples) {
  const Index all = std::ssize(profile.genes);
  const bool has_all = present_references(profile, all) == all;
  const Sketcher sketcher(profile, has_all ? all : profile.strongest_count());
  const SampleMemory& memory = has_all ? profile.by_all_genes : profile.by_strongest;
  const double too_large = std::max(top_of_logarithms, 3 * highest_usual(profile));
  ReferenceReader read(profile.genes, samples.matrix);
  std::vector<SampleStanding> standings;
  for (const Index row : samples.rows) {
    const std::vector<double>& values = read(row);
    standings.push_back(standing_of(values, profile, too_large));
    standings.back().is_remembered = !memory.empty() && remembers(memory, sketcher(values));
  }
  return standings;
}

Finding refusal_or_finding(Rescale rescale, Finding::Kind kind, const std::string& subject,
                           const std::string& cause, const std::string& mend) {
  if (rescale == Rescale::unsaid) {
    throw input_error(
        "{}, so the predictions would be wrong. {} To predict them as they are, give "
        "⟦rescale=none⟧.",
        cause, mend);
  }
  return {kind, subject, Finding::Action::warned,
          fmt::format("{}, so the predictions cannot be trusted. {}", cause, mend)};
}

class StandingReview {
 public:
  StandingReview(const TrainingProfile& profile, Rescale rescale, const Cohort& cohort,
                 std::vector<SampleStanding> standings)
      : profile_(profile), rescale_(rescale), cohort_(cohort), standings_(std::move(standings)) {}

  // At most one, since the first explains the others.
  std::optional<Finding> scale() const {
    if (auto finding = kind_of_values()) return finding;
    if (rescale_ == Rescale::cohort) return std::nullopt;
    if (auto finding = platform()) return finding;
    return single_samples();
  }

  std::optional<Finding> copies() const {
    const Indices copies = where(count(), [&](Index i) { return standings_[i].is_remembered; });
    if (copies.empty()) return std::nullopt;
    const Indices known = cohort_.outcome.known();
    const bool is_scored =
        std::ranges::any_of(copies, [&](Index i) { return std::ranges::binary_search(known, i); });
    const std::string names = some_samples(cohort_, copies);
    return Finding{
        Finding::Kind::seen_in_training, names, Finding::Action::warned,
        fmt::format("the model was fitted on some or all of these samples, so its {} here are "
                    "optimistic. It knows the values of {} of {}: {}. ⟦cv⟧ gives fair ones.",
                    is_scored ? "scores" : "predictions", copies.size(), count(), names)};
  }

 private:
  Index count() const { return std::ssize(standings_); }

  template <class Measure>
  double typical(Measure measure) const {
    std::vector<double> values;
    for (const SampleStanding& standing : standings_) values.push_back(measure(standing));
    return median_of(std::move(values));
  }

  std::optional<Finding> kind_of_values() const {
    constexpr Index many_genes = 10;
    const Index genes = std::ssize(profile_.genes);
    const Index present = present_references(profile_, genes);
    if (present < many_genes && count() < least_for_a_platform) return std::nullopt;
    const double highest = highest_usual(profile_);
    const double largest = std::ranges::max(each(standings_, &SampleStanding::largest));
    const bool has_fractions = std::ranges::any_of(standings_, &SampleStanding::has_fractions);

    // Shares stay near 1. Sparse counts are small, and known by being whole.
    const bool had_logs = highest > 1.5 && highest <= top_of_logarithms &&
                          (profile_.has_fractions || !profile_.is_measured);
    const bool are_large = typical([](const SampleStanding& standing) {
                             return standing.too_large_for_logs - standing.genes / 10;
                           }) > 0;
    if (had_logs &&
        (are_large || (profile_.is_measured && !has_fractions && largest > 2 * highest))) {
      return wrong_kind_of_values(
          rescale_, fmt::format("the values, up to {:.4g}, look like raw counts or intensities, "
                                "and the model's training values like logarithms",
                                largest));
    }
    // Markers alone may all be low in some class.
    const auto large_genes = std::ranges::count_if(profile_.genes, [](const ReferenceGene& gene) {
      return gene.column != ReferenceGene::absent && gene.usual.mean > top_of_logarithms;
    });
    const bool had_counts = profile_.is_measured && !profile_.has_fractions &&
                            highest > std::clamp(3 * largest, 10.0, top_of_logarithms);
    const bool had_large = 4 * large_genes > present && 2 * present > genes && can_refuse() &&
                           present >= many_genes &&
                           (present > profile_.strongest_count() || present == genes);
    if (!(had_counts || had_large) || !has_fractions || largest > top_of_logarithms)
      return std::nullopt;
    return wrong_kind_of_values(
        rescale_, fmt::format("the values, up to {:.3g}, look like logarithms, and the model's "
                              "training values like raw counts or intensities",
                              largest));
  }

  // An older model's few genes may be the markers of a rare class, whose range it does not know.
  bool can_refuse() const {
    return profile_.is_measured || profile_.strongest_count() < std::ssize(profile_.genes);
  }

  // The fewer the samples, the further out most of them can be by chance.
  double cohort_bar() const { return 2 / std::sqrt(real(count())); }

  std::optional<Finding> platform() const {
    if (count() < least_for_a_platform || typical([](const SampleStanding& standing) {
                                            return standing.clear_excess();
                                          }) <= cohort_bar())
      return std::nullopt;
    return refusal_or_finding(
        can_refuse() ? rescale_ : Rescale::none, Finding::Kind::other_platform, "the cohort",
        fmt::format("the samples are not on the model's scale: most genes lie beyond their usual "
                    "range in training, typically by {:.2g} standard deviations",
                    median_of(each(standings_, &SampleStanding::typical_excess))),
        fmt::format("Check that they were normalised as the training samples were. If they are "
                    "from another platform, with a like mix of outcomes, give ⟦rescale=cohort⟧{}.",
                    count() < least_to_rescale
                        ? fmt::format(", which needs {} samples", least_to_rescale)
                        : ""));
  }

  std::optional<Finding> single_samples() const {
    // One sample of a skewed gene often lies a few deviations out, but a whole cohort does not.
    const bool are_all_out =
        median_of(each(standings_, &SampleStanding::weighted_excess)) > 1 + 2 * cohort_bar();
    const Indices outside = where(count(), [&](Index i) {
      return standings_[i].weighted_excess > (are_all_out ? 1 : 5) ||
             standings_[i].clear_excess() > 2;
    });
    if (outside.empty()) return std::nullopt;
    const std::string names = some_samples(cohort_, outside);
    return Finding{
        Finding::Kind::outside_training, names, Finding::Action::warned,
        fmt::format("the values of {} lie far outside those of training: {}. Such predictions "
                    "cannot be trusted. Check for another scale, unit or platform, or a failed "
                    "assay.",
                    counted(std::ssize(outside), "sample"), names)};
  }

  const TrainingProfile& profile_;
  Rescale rescale_;
  const Cohort& cohort_;
  std::vector<SampleStanding> standings_;
};

// Collective. A whole cohort shows a shift that is too small to see in any one sample. A cohort of
// one class may have one too, so it is no reason to refuse.
std::optional<Finding> cohort_shift(const TrainingProfile& profile, const Samples& samples) {
  constexpr Index least_genes = 10;
  const Index genes = std::ssize(profile.genes);
  std::vector<double> sums(2 * genes);
  ReferenceReader read(profile.genes, samples.matrix);
  for (const Index row : samples.rows) {
    const std::vector<double>& values = read(row);
    for (Index j = 0; j < genes; ++j) {
      sums[j] += std::isnan(values[j]) ? 0 : values[j];
      sums[genes + j] += std::isnan(values[j]) ? 0 : 1;
    }
  }
  samples.comm.sum(sums);
  const Index others = genes - profile.strongest_count();
  std::vector<double> shifts;
  for (Index j = others >= least_genes ? genes - others : 0; j < genes; ++j) {
    const UsualValues& usual = profile.genes[j].usual;
    const double count = sums[genes + j];
    if (count < least_to_rescale || sums[j] == 0) continue;
    shifts.push_back(std::abs(sums[j] / count - usual.mean) / usual.deviation -
                     1 / std::sqrt(count));
  }
  if (!profile.is_measured || std::ssize(shifts) < least_genes || median_of(shifts) <= 1)
    return std::nullopt;
  return Finding{
      Finding::Kind::other_platform, "the cohort", Finding::Action::warned,
      fmt::format("the typical gene's mean lies over {:.2g} standard deviations from that of "
                  "training. Unless the samples are of one unusual class, the probabilities are "
                  "off: check that they were normalised as the training samples were.",
                  median_of(shifts))};
}

// A smaller unit cannot take a positive number many deviations down, so there the ratio counts.
double covariate_excess(const UsualValues& usual, double value) {
  const bool is_small = value > 0 && value < usual.low;
  return std::max(usual.excess(value), is_small ? usual.low / value / 3 : 0);
}

std::optional<Finding> review_covariate(const std::string& name, const UsualValues& usual,
                                        const std::vector<double>& all, Rescale rescale,
                                        const Cohort& cohort) {
  // Zero is the same in any unit.
  std::vector<double> values = all;
  if (usual.excess(0) <= 0) std::erase(values, 0.0);
  if (values.empty() || usual.deviation == 0) return std::nullopt;
  std::vector<double> excesses;
  for (const double value : values) excesses.push_back(covariate_excess(usual, value));
  const auto [least, most] = std::ranges::minmax(values);
  const std::string cause = fmt::format(
      "the covariate '{}' is typically {:.4g} here, and was {:.4g} to {:.4g} in training", name,
      median_of(values), usual.low, usual.high);
  const std::string mend = "Give it in the unit of training.";
  // One patient may be far out, and thirty are not.
  if (median_of(excesses) > std::max(1.0, 30 / real(values.size())))
    return refusal_or_finding(rescale, Finding::Kind::outside_training, name, cause, mend);
  // A skewed covariate's range takes in any smaller unit, and so may one class's values.
  if (std::ssize(values) >= least_to_rescale && 100 * std::max(-least, most) < usual.deviation) {
    return Finding{Finding::Kind::outside_training, name, Finding::Action::warned,
                   cause + ". Check that it is in the unit of training."};
  }
  const Indices outside =
      where(std::ssize(all), [&](Index i) { return covariate_excess(usual, all[i]) > 3; });
  if (outside.empty()) return std::nullopt;
  return Finding{
      Finding::Kind::outside_training, name, Finding::Action::warned,
      fmt::format("the covariate '{}' was {:.4g} to {:.4g} in training, and lies far outside that "
                  "in {}: {}. The first has {:.4g}. Such predictions cannot be trusted: check its "
                  "unit.",
                  name, usual.low, usual.high, counted(std::ssize(outside), "sample"),
                  some_samples(cohort, outside), all[outside[0]])};
}

}  // namespace

Finding wrong_kind_of_values(Rescale rescale, const std::string& cause) {
  return refusal_or_finding(
      rescale, Finding::Kind::other_platform, "the cohort", cause,
      "Give the same kind of values as in training: rescaling does not mend this.");
}

Findings compare_with_training(const TrainingProfile& profile, const Names& covariates,
                               Rescale rescale, const Cohort& cohort, const Samples& samples) {
  std::vector<SampleStanding> standings = local_standings(profile, samples);
  standings = samples.comm.gather(std::span(standings));
  const std::optional<Finding> shift = cohort_shift(profile, samples);
  Findings findings;
  const auto add = [&](const std::optional<Finding>& finding) {
    if (finding) findings.push_back(*finding);
  };
  samples.comm.on_root([&] {
    if (standings.empty()) return;
    const StandingReview review(profile, rescale, cohort, std::move(standings));
    add(review.scale());
    if (findings.empty() && rescale != Rescale::cohort) add(shift);
    for (std::size_t c = 0; c < covariates.size() && c < profile.covariates.size(); ++c)
      add(review_covariate(covariates[c], profile.covariates[c], cohort.covariates[c], rescale,
                           cohort));
    add(review.copies());
  });
  return findings;
}

}  // namespace cosift
