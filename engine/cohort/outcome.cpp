#include "engine/cohort/outcome.h"

#include <cmath>
#include <map>
#include <utility>

namespace cosift {
namespace {

// The same kind of outcome, with `change` applied to each list over samples.
template <class Change>
Outcome with_each_list(const Outcome& from, Change change) {
  return {from.kind,           from.classes,        from.positive,          change(from.labels),
          change(from.times),  change(from.events), change(from.responses), change(from.weights),
          change(from.groups), change(from.strata), change(from.studies)};
}

// Collective.
Outcome with_kind_of_root(const Communicator& comm, Outcome outcome) {
  outcome.kind = comm.from_root(outcome.kind);
  outcome.classes.resize(comm.from_root(outcome.classes.size()));
  outcome.positive = comm.from_root(outcome.positive);
  return outcome;
}

}  // namespace

Outcome Outcome::of_labels(std::vector<int> labels, int classes) {
  Outcome outcome{.labels = std::move(labels)};
  for (int c = 0; c < classes; ++c) outcome.classes.push_back(std::to_string(c));
  return outcome;
}

std::vector<int> Outcome::sampling_strata() const {
  std::vector<int> kinds = kind == OutcomeKind::survival ? events : labels;
  for (const double response : responses) kinds.push_back(std::isnan(response) ? unlabelled : 0);
  return kinds;
}

Indices Outcome::known() const {
  const std::vector<int> kinds = sampling_strata();
  return where(std::ssize(kinds), [&](Index i) { return kinds[i] != unlabelled; });
}

Outcome Outcome::subset(std::span<const Index> samples) const {
  return with_each_list(
      *this, [&](const auto& list) { return list.empty() ? list : pick(list, samples); });
}

Outcome Outcome::shuffled(std::uint64_t seed, Index number) const {
  // Each outcome goes by the first sample that has it, so that a group of one outcome is known.
  const std::vector<int> kinds = sampling_strata();
  std::map<std::pair<int, double>, int> first_with;
  // The samples of a group that share an outcome may be replicates, so they move as one unit.
  std::map<std::pair<int, int>, Index> unit_with;
  Indices unit_of;
  std::vector<int> codes;
  std::vector<int> unit_groups;
  for (int i = 0; i < size(); ++i) {
    const int code =
        first_with.try_emplace({kinds[i], measurements().empty() ? 0 : measurements()[i]}, i)
            .first->second;
    const auto [unit, is_new] =
        unit_with.try_emplace({groups.empty() ? i : groups[i], code}, std::ssize(codes));
    unit_of.push_back(unit->second);
    if (is_new) codes.push_back(code);
    if (is_new && !groups.empty()) unit_groups.push_back(groups[i]);
  }
  codes = shuffled_labels(codes, unit_groups, seed, number);
  // A patient's measurements differ a little, so shuffling within leaves the link to the data.
  if (kind != OutcomeKind::classes) codes = traded_among_groups(codes, unit_groups, seed, number);
  Outcome moved = subset(converted<Index>(pick(codes, unit_of)));
  moved.weights = weights;
  moved.groups = groups;
  moved.strata = strata;
  moved.studies = studies;
  return moved;
}

Outcome Outcome::gathered(const Communicator& comm) const {
  return with_each_list(*this, [&](const auto& list) { return comm.gather(std::span(list)); });
}

Outcome Outcome::scattered(const Communicator& comm, Index mine) const {
  return with_kind_of_root(comm, with_each_list(*this, [&]<class List>(const List& list) {
                             return comm.from_root(list.empty()) ? List()
                                                                 : comm.scatter(list, mine);
                           }));
}

Outcome Outcome::from_root(const Communicator& comm) const {
  return with_kind_of_root(
      comm, with_each_list(*this, [&](const auto& list) { return comm.from_root(list); }));
}

}  // namespace cosift
