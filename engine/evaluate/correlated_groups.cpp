#include "engine/evaluate/correlated_groups.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>

#include "engine/base/folds.h"
#include "engine/matrix/correlation.h"
#include "engine/matrix/fingerprint.h"

namespace cosift {

namespace {

constexpr Index most_features = 1024;
constexpr double least_likeness = 0.7;

// Joins the two most alike clusters until one is left, and notes the groups on the way.
void link(CorrelatedGroups& found) {
  const Index count = std::ssize(found.features);
  // With columns a power of two apart, a row's entries would all compete for one set of the cache.
  Matrix padded(count + 8, count);
  auto likeness = padded.topRows(count);
  std::vector<Indices> clusters;
  for (Index j = 0; j < count; ++j) clusters.push_back({j});
  std::vector<int> group(count);
  std::iota(group.begin(), group.end(), 0);
  // Rounded, so that ties fall the same way at any rank count.
  for (Index j = 0; j < count; ++j)
    likeness.col(j) = (to_vector(found.correlations[j]).array().abs() * 1e9).round() / 1e9;
  likeness.diagonal().setConstant(-1);
  Vector nearest = count > 0 ? Vector(likeness.colwise().maxCoeff()) : Vector();
  // A cluster that has joined another keeps its row, since rows are slow to write. This hides it.
  Vector hidden = Vector::Zero(count);
  Indices left = sequence(count);
  while (left.size() > 1) {
    const Index a = std::ranges::max(left, {}, [&](Index j) { return nearest[j]; });
    const double best = nearest[a];
    const Index b = *std::ranges::find(left, best, [&](Index j) { return likeness(j, a); });
    std::erase(left, b);
    hidden[b] = -INFINITY;
    const double share = real(clusters[a].size()) / real(clusters[a].size() + clusters[b].size());
    for (const Index j : left) {
      if (j == a) continue;
      const double to_a = likeness(j, a);
      const double to_b = likeness(j, b);
      likeness(a, j) = likeness(j, a) =
          std::min(share * to_a + (1 - share) * to_b, std::max(to_a, to_b));
      // An average is never above both its parts, so only those nearest to a or b can change.
      if (nearest[j] == to_a || nearest[j] == to_b)
        nearest[j] = (likeness.col(j) + hidden).maxCoeff();
    }
    nearest[a] = (likeness.col(a) + hidden).maxCoeff();
    clusters[a].insert(clusters[a].end(), clusters[b].begin(), clusters[b].end());
    if (best < least_likeness) continue;
    for (const Index j : clusters[b]) group[j] = group[a];
  }
  if (count > 0) found.leaves = clusters[0];
  found.group_of.resize(count);
  Index number = 0;
  for (const Indices& members : members_of(group)) {
    ++number;
    for (const Index j : members) found.group_of[j] = number;
  }
}

}  // namespace

std::optional<double> CorrelatedGroups::mean_size() const {
  const Index count = std::ssize(features);
  if (count < 2) return std::nullopt;
  double total = 0;
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) total += std::abs(correlations[a][b]);
  }
  return total / real(count * (count - 1) / 2);
}

CorrelatedGroups correlated_groups(const Samples& samples, const Indices& chosen) {
  CorrelatedGroups found{first_of(chosen, most_features), {}, {}, {}};
  const Indices columns = sorted(found.features);
  // A packed copy spares a pass over all columns, if every rank has room for one.
  const ColumnStore store(samples, columns);
  const bool packed =
      samples.comm.min(store.matrix().columns() == std::ssize(columns) ? 1 : 0) == 1;
  const Design design = Design::standardised_with_intercept(
      packed ? Samples{samples.comm, store.matrix(), store.samples().rows, store.columns()}
             : samples.with_features(columns));
  const Indices varying = packed ? pick(columns, design.feature_ids()) : design.feature_ids();
  std::erase_if(found.features, [&](Index j) { return !std::ranges::binary_search(varying, j); });
  const Indices places = positions_in(varying, found.features);
  for (const Matrix matrix = correlations(design); const Index place : places)
    found.correlations.push_back(to_list(Vector(matrix(places, place))));
  link(found);
  return found;
}

std::vector<Indices> exact_copies(const Samples& samples, const Indices& chosen) {
  const Indices columns = sorted(chosen);
  const std::vector<std::uint64_t> prints = column_fingerprints(samples, columns);
  std::map<std::uint64_t, Indices> alike;
  for (std::size_t k = 0; k < columns.size(); ++k) alike[prints[k]].push_back(columns[k]);
  std::vector<Indices> copies;
  for (const auto& [print, features] : alike) {
    if (features.size() > 1) copies.push_back(features);
  }
  return sorted(copies);
}

}  // namespace cosift
