#include "engine/checks/cohort_checks.h"

#include <algorithm>

#include "engine/checks/odd_samples.h"
#include "engine/checks/related_samples.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

Indices kept_of(Range samples, const Indices& left_out) {
  return where(samples.size(),
               [&](Index i) { return !std::ranges::binary_search(left_out, samples.begin + i); });
}

// By Kish's effective sample size: of all samples, and else of each class.
Findings uneven_weights(const Cohort& cohort) {
  const Outcome& outcome = cohort.outcome;
  if (outcome.weights.empty()) return {};
  for (const Indices& members :
       concatenated<Indices>({sequence(cohort.samples)}, members_of(outcome.labels))) {
    const Vector weights = to_vector(pick(outcome.weights, members));
    const double worth = std::pow(weights.sum() / weights.stableNorm(), 2);
    if (!(worth < std::min(5.0, real((weights.array() > 0).count()) / 4))) continue;
    const std::string heaviest = cohort.sample_name(
        std::ranges::max(members, {}, [&](Index i) { return outcome.weights[i]; }));
    return {{Finding::Kind::uneven_weights, heaviest, Finding::Action::warned,
             fmt::format(
                 "the weights are so uneven that the {} samples{} count as about {:.0f}. "
                 "The largest is that of '{}'. Check ⟦weights⟧.",
                 members.size(),
                 std::ssize(members) == cohort.samples
                     ? ""
                     : fmt::format(" of class '{}'", cohort.class_name(outcome.labels[members[0]])),
                 worth, heaviest)}};
  }
  return {};
}

bool stays_together(const Grouping& grouping, const Outcome& outcome) {
  return !outcome.groups.empty() && std::ranges::all_of(grouping.sets(), [&](const Indices& set) {
    return distinct(pick(outcome.groups, set)).size() == 1;
  });
}

}  // namespace

CheckedCohort check_cohort(Cohort& cohort, const Samples& samples, const CheckSpec& spec,
                           std::vector<Grouping> groupings) {
  const Communicator& comm = samples.comm;
  const OddSamples odd = odd_samples(samples, cohort.sample_name);
  CheckedCohort checked{odd.empty, odd.findings};
  const Samples kept = without_samples(samples, comm.from_root(odd.empty));
  const bool relates = spec.learns && !spec.independent;
  const Sketches sketches = relates ? Sketches::of(kept) : Sketches();
  const auto add = [&](const Findings& more) {
    checked.findings = concatenated(checked.findings, more);
  };
  comm.on_root([&] {
    if (!odd.empty.empty()) {
      const Indices positions = kept_of({0, cohort.samples}, odd.empty);
      cohort = cohort.subset(positions);
      const Indices sizes = cohort.class_sizes();
      if (const auto lost = std::ranges::find(sizes, 0); lost != sizes.end()) {
        throw input_error(
            "the class '{}' has only empty samples. Leave it out, or mend its values.",
            cohort.outcome.classes[lost - sizes.begin()]);
      }
      for (Grouping& grouping : groupings) grouping.codes = pick(grouping.codes, positions);
    }
    if (!spec.learns) return;
    cohort.check_learnable();
    add(uneven_weights(cohort));
    for (const Grouping& grouping : groupings) {
      if (grouping.role != Grouping::Role::batch) continue;
      const Findings confounded = confounding(grouping, cohort.outcome);
      add(confounded.empty() && cohort.outcome.studies.empty()
              ? unused_study(grouping, cohort.outcome)
              : confounded);
    }
    if (relates) add(group_related_samples(cohort, groupings, sketches));
    for (const Grouping& grouping : groupings) {
      if (grouping.role == Grouping::Role::file && !stays_together(grouping, cohort.outcome))
        add(confounding(grouping, cohort.outcome));
    }
  });
  return checked;
}

Samples without_samples(const Samples& samples, const Indices& left_out) {
  return samples.subset(kept_of(local_range(samples.comm, samples.local_count()), left_out));
}

}  // namespace cosift
