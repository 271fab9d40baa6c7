#include "engine/checks/related_samples.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <unordered_map>

#include "engine/checks/near_copies.h"
#include "engine/checks/some_values.h"

namespace cosift {
namespace {

using Sets = std::vector<Indices>;

class Individuals {
 public:
  explicit Individuals(Index samples) : samples_(samples), sets_(samples) {}

  /// Returns the sets that joined any samples which were apart.
  Sets join(const Sets& related) {
    Sets news;
    for (const Indices& set : related) {
      const auto is_apart = [&](Index i) { return sets_.find_set(i) != sets_.find_set(set[0]); };
      if (std::ranges::any_of(set, is_apart)) news.push_back(set);
      for (const Index i : set) sets_.union_set(set[0], i);
    }
    return news;
  }

  /// Numbered in order of first appearance.
  std::vector<int> codes() {
    std::vector<int> of_leader(samples_, unlabelled);
    std::vector<int> numbers;
    int next = 0;
    for (Index i = 0; i < samples_; ++i) {
      int& number = of_leader[sets_.find_set(i)];
      if (number == unlabelled) number = next++;
      numbers.push_back(number);
    }
    return numbers;
  }

 private:
  Index samples_;
  boost::disjoint_sets_with_storage<> sets_;
};

Sets with_several(Sets sets) {
  std::erase_if(sets, [](const Indices& set) { return set.size() < 2; });
  return sets;
}

// Whether the sets of a class differ much more than their samples would make them, by an F ratio.
bool are_alike(const Sets& sets, const Outcome& outcome, const Sketches& sketches) {
  constexpr Index least_sets = 6;
  if (std::ssize(sets) < least_sets || sketches.points.cols() == 0) return false;
  const auto squares_of = [&](const Indices& members) {
    const Sketches::Points own = sketches.points(Eigen::indexing::all, members);
    return double{(own.colwise() - own.rowwise().mean()).squaredNorm()};
  };
  double within = 0;
  Index samples = 0;
  std::map<int, Indices> classes;
  for (const Indices& set : sets) {
    within += squares_of(set);
    samples += std::ssize(set);
    Indices& members = classes[outcome.labels.empty() ? 0 : outcome.labels[set[0]]];
    members.insert(members.end(), set.begin(), set.end());
  }
  double between = -within;
  for (const auto& entry : classes) between += squares_of(entry.second);
  const Index freedom = std::ssize(sets) - std::ssize(classes);
  return 2 * freedom >= least_sets &&
         between / real(freedom) > 2.5 * within / real(samples - std::ssize(sets));
}

// A donor's cells are of many types, and a model of the types learns little from knowing the donor.
bool are_individuals(const Grouping& grouping, const Outcome& outcome, const Sketches& sketches) {
  const Sets all = grouping.sets();
  const Sets sets = with_several(all);
  if (sets.empty()) return false;
  std::vector<double> sizes;
  for (const Indices& set : sets) sizes.push_back(real(set.size()));
  const double nested = nesting(all, outcome);
  if (grouping.role == Grouping::Role::file) {
    // No fold can hold out a class's only file, which is then reported as a batch.
    return nested >= 0.8 && all.size() > 2 &&
           std::ranges::all_of(members_of(outcome.labels), [&](const Indices& members) {
             return distinct(pick(grouping.codes, members)).size() > 1;
           });
  }
  if (grouping.role != Grouping::Role::individual) {
    // Larger sets of an unknown kind may be subtypes, or the arms of an experiment.
    return (grouping.role == Grouping::Role::suspected || std::ranges::max(sizes) <= 5) &&
           nested >= 0.9 && are_alike(sets, outcome, sketches);
  }
  const std::vector<int> strata = outcome.sampling_strata();
  const auto has_replicates = [&](const Indices& set) {
    return distinct(pick(strata, set)).size() < set.size();
  };
  return nested >= 0.5 ||
         (all.size() >= 5 && median_of(sizes) <= 12 && std::ranges::any_of(sets, has_replicates));
}

// A set of like samples that makes up over this share of a class is what the class looks like.
Sets within_classes(Sets sets, const Outcome& outcome, double share) {
  const std::vector<int> strata = outcome.sampling_strata();
  std::unordered_map<int, Index> sizes;
  for (const int stratum : strata) ++sizes[stratum];
  std::erase_if(sets, [&](const Indices& set) {
    const std::vector<int> own = pick(strata, set);
    return std::ranges::any_of(distinct(own), [&](int stratum) {
      const Index count = std::ranges::count(own, stratum);
      return count == sizes[stratum] || real(count) > std::max(2.0, share * real(sizes[stratum]));
    });
  });
  return sets;
}

Sets copies_of(const Sketches& sketches, const Outcome& outcome) {
  Individuals near(outcome.size());
  const auto is_of_one_outcome = [&](const Indices& set) {
    return outcome.labels.empty() ? distinct(pick(outcome.measurements(), set)).size() == 1
                                  : distinct(pick(outcome.labels, set)).size() == 1;
  };
  if (sketches.genes >= Sketches::least_genes)
    near.join(near_copies(sketches.points, is_of_one_outcome));
  Individuals copies(outcome.size());
  copies.join(within_classes(with_several(members_of(near.codes())), outcome, 0.34));
  std::vector<std::pair<std::uint64_t, Index>> prints;
  for (const std::uint64_t print : sketches.prints) prints.emplace_back(print, prints.size());
  std::ranges::sort(prints);
  for (std::size_t k = 1; k < prints.size(); ++k) {
    if (prints[k].first != 0 && prints[k].first == prints[k - 1].first)
      copies.join({{prints[k - 1].second, prints[k].second}});
  }
  return with_several(members_of(copies.codes()));
}

// "6 samples in 3 sets (a, b; c, d; …)".
std::string describe_sets(const Sets& sets, const Cohort& cohort) {
  Index samples = 0;
  for (const Indices& set : sets) samples += std::ssize(set);
  Names examples;
  for (const Indices& set : first_of(sets, 3)) {
    Names names;
    std::ranges::transform(set, std::back_inserter(names), cohort.sample_name);
    examples.push_back(list_names(names, 3));
  }
  if (sets.size() > examples.size()) examples.emplace_back("…");
  return fmt::format("{} samples in {} ({})", samples, counted(std::ssize(sets), "set"),
                     fmt::join(examples, "; "));
}

// Where a donor's many cells share its outcome, the donor is the sample.
std::string pseudobulk_advice(const Grouping& grouping, const Outcome& outcome) {
  constexpr Index many_cells = 20;
  const Sets sets = grouping.sets();
  const bool are_cells = std::ranges::count_if(grouping.codes, [](int code) {
                           return code != unlabelled;
                         }) >= many_cells * std::ssize(sets);
  if (!are_cells || !grouping.source.starts_with("column") || nesting(sets, outcome) < 1 - 1e-9)
    return {};
  return fmt::format(
      " The outcome is the same throughout each set: if these are cells, ⟦pseudobulk={}⟧ sums each "
      "set's counts into one sample.",
      grouping.subject);
}

void require_fair_folds(const Sets& sets, const std::string& cause, const Cohort& cohort) {
  for (const Indices& set : cohort.folds.empty() ? Sets() : sets) {
    for (const Index i : set) {
      if (cohort.folds[i] == cohort.folds[set[0]]) continue;
      throw input_error(
          "{}, and ⟦own_folds⟧ puts '{}' and '{}' in different folds, which would flatter the "
          "model. Correct the folds, or add ⟦independent⟧ if the samples are unrelated.",
          cause, cohort.sample_name(set[0]), cohort.sample_name(i));
    }
  }
}

void require_two_of_each_class(const std::vector<int>& groups, const std::string& cause,
                               const Outcome& outcome) {
  for (const Indices& members : members_of(outcome.labels)) {
    const bool were_apart = outcome.groups.empty()
                                ? members.size() > 1
                                : distinct(pick(outcome.groups, members)).size() > 1;
    if (!were_apart || distinct(pick(groups, members)).size() > 1) continue;
    throw input_error(
        "{}. That leaves one individual in the class '{}', so nothing can tell the class from the "
        "individual. Leave the class out, or add ⟦independent⟧ to take all samples as unrelated.",
        cause, outcome.classes[outcome.labels[members[0]]]);
  }
}

}  // namespace

Findings group_related_samples(Cohort& cohort, const std::vector<Grouping>& groupings,
                               const Sketches& sketches) {
  const Outcome& outcome = cohort.outcome;
  Individuals individuals(cohort.samples);
  individuals.join(members_of(outcome.groups));
  Findings findings;
  bool has_joined = false;
  const auto join = [&](const Sets& related, const std::string& subject, const std::string& how,
                        const std::string& advice = {}) {
    const Sets sets = individuals.join(related);
    if (sets.empty()) return;
    has_joined = true;
    const std::string cause = fmt::format("{} {}", describe_sets(sets, cohort), how);
    require_fair_folds(sets, cause, cohort);
    require_two_of_each_class(individuals.codes(), cause, outcome);
    findings.push_back({Finding::Kind::related_samples,
                        subject.empty() ? cohort.sample_name(sets[0][0]) : subject,
                        Finding::Action::grouped,
                        cause +
                            ". Each set stays together in every fold, and counts as one. Add "
                            "⟦independent⟧ if the samples are unrelated." +
                            advice});
  };
  for (const Grouping& grouping : groupings) {
    // Once the individuals are known, any fact about them would look like another set of them.
    if (grouping.role != Grouping::Role::individual && (has_joined || !outcome.groups.empty()))
      break;
    if (grouping.role == Grouping::Role::batch || !are_individuals(grouping, outcome, sketches))
      continue;
    const Sets sets = grouping.sets();
    // With a value for each class, a column such as `patient` may merely say who is ill.
    const bool may_be_outcome = std::ssize(sets) <= std::max(2, outcome.class_count()) &&
                                2 * std::ranges::count(grouping.codes, unlabelled) < cohort.samples;
    if (grouping.role == Grouping::Role::file) {
      join(sets, grouping.subject, "each come from one file, and the outcome goes with the file",
           pseudobulk_advice(grouping, outcome));
    } else if (grouping.role != Grouping::Role::individual) {
      join(within_classes(with_several(sets), outcome, 1), grouping.subject,
           fmt::format("each seem to come from one individual, going by {} and their values",
                       grouping.source));
    } else if (!may_be_outcome) {
      join(sets, grouping.subject,
           fmt::format("each come from one individual, going by {}", grouping.source),
           pseudobulk_advice(grouping, outcome));
    } else {
      findings = concatenated(findings, confounding(grouping, outcome));
    }
  }
  join(copies_of(sketches, outcome), "", "are copies or near copies of one another");
  if (!has_joined) return findings;
  cohort.outcome.groups = individuals.codes();
  cohort.has_found_groups = true;
  return findings;
}

}  // namespace cosift
