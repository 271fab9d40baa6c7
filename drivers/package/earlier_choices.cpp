#include "drivers/package/earlier_choices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <span>
#include <unordered_set>

#include "engine/base/significance.h"
#include "engine/evaluate/even_choice.h"
#include "engine/matrix/fingerprint.h"

namespace cosift::package {
namespace {

using NameSet = std::unordered_set<std::string>;
using Prints = std::vector<std::uint64_t>;
using Readings = std::map<std::string, std::map<std::string, float>>;  // By gene, then by sample.

struct Choice {
  std::vector<Names> lists = {};  // The best genes first.
  NameSet preferred = {};         // The caller chose these, and the lists leave them out.
  Index measured = 0;
  SeenSamples samples = {};
  Prints rows = {};       // Sorted. They tell samples that have no names.
  Readings leaders = {};  // They tell samples whose other genes are gone, or were transformed.
};

std::mutex choices_mutex;
std::deque<std::shared_ptr<const Choice>> choices;

Indices own_rows(const Source& data) {
  return sequence(data.own_samples.value_or(Range{0, data.samples()}));
}

Indices rows_named(const Source& data, const Names& samples) {
  const NameSet wanted(samples.begin(), samples.end());
  const Names names = normalised(data.sample_names.values());
  Indices rows = own_rows(data);
  std::erase_if(rows, [&](Index i) { return !wanted.contains(names[i]); });
  return rows;
}

// Of those rows that have at least `least_values` that are not zero.
Prints prints_of(const Source& data, const Indices& rows, std::size_t least_values) {
  struct Entry {
    std::int32_t column;
    float value;
  };
  constexpr Index block = 32;
  const Indices genes = sequence(data.features());
  Prints prints;
  std::vector<Entry> entries;
  for (Index first = 0; first < std::ssize(rows); first += block) {
    const RowMatrix some =
        data.read(pick(rows, sequence({first, std::min(first + block, std::ssize(rows))})), genes);
    for (Index i = 0; i < some.rows(); ++i) {
      entries.clear();
      some.for_each_stored(i, [&](Index j, double value) {
        if (value != 0)
          entries.push_back({static_cast<std::int32_t>(j), static_cast<float>(value)});
      });
      if (entries.size() >= least_values)
        prints.push_back(fingerprint(std::as_bytes(std::span(entries))));
    }
  }
  return prints;
}

// Two samples can agree by chance in fewer counts.
constexpr std::size_t telling_values = 20;

Readings readings_of(const Source& data, const Indices& rows, const NameSet& genes) {
  const Names features = normalised(data.feature_names.values());
  const Names samples = normalised(data.sample_names.values());
  const Indices columns =
      where(data.features(), [&](Index j) { return genes.contains(features[j]); });
  Readings readings;
  if (rows.empty() || columns.empty()) return readings;
  const RowMatrix values = data.read(rows, columns);
  for (Index i = 0; i < values.rows(); ++i) {
    for (const Index j : columns) readings[features[j]][samples[rows[i]]] = 0;
    values.for_each_stored(i, [&](Index j, double value) {
      readings[features[columns[j]]][samples[rows[i]]] = static_cast<float>(value);
    });
  }
  return readings;
}

// Whether the leading genes put the samples that have the same names in the same order.
bool ranks_alike(const Choice& choice, const Source& data, const SeenSamples& samples) {
  if (choice.leaders.empty()) return false;
  const auto genes = choice.leaders | std::views::keys;
  const auto& earlier_samples = choice.leaders.begin()->second;
  Names recurring = samples.names;
  std::erase_if(recurring,
                [&](const std::string& name) { return !earlier_samples.contains(name); });
  std::size_t above_least = 0;
  for (const auto& [gene, values] :
       readings_of(data, rows_named(data, recurring), {genes.begin(), genes.end()})) {
    std::vector<std::pair<float, float>> pairs;
    for (const auto& [sample, value] : values) {
      const float earlier = choice.leaders.at(gene).at(sample);
      if (!std::isnan(earlier) && !std::isnan(value)) pairs.emplace_back(earlier, value);
    }
    std::ranges::sort(pairs);
    if (!std::ranges::is_sorted(pairs | std::views::values)) return false;
    for (const auto& [earlier, value] : pairs)
      above_least += earlier > pairs[0].first && value > pairs[0].second ? 1 : 0;
  }
  return above_least >= telling_values;
}

// A table has a run of rows for each class or method, and their leaders all come first.
Names best_first(const Table& table, NameSet taken) {
  constexpr std::size_t most_genes = 5000;
  const auto has = [&](const char* name) { return std::ranges::count(table.header(), name) > 0; };
  const Names genes = table.texts("feature");
  const char* const part = has("method") ? "method" : "class";
  const Names parts = has(part) ? table.texts(part) : Names(genes.size());
  std::map<std::string, Index> counts;
  Indices places;
  for (const std::string& name : parts) places.push_back(counts[name]++);
  Indices order = sequence(table.size());
  std::ranges::stable_sort(order, {}, [&](Index row) { return places[row]; });
  Names best;
  for (const Index row : order) {
    if (best.size() < most_genes && taken.insert(genes[row]).second) best.push_back(genes[row]);
  }
  return best;
}

// A long list holds many a signature by chance, and a user may add a few genes to a short one.
bool leads(const NameSet& genes, const Names& list, Index measured) {
  const Index count = std::ssize(genes);
  const Index most = count - count / 5;
  Index hits = 0;
  for (Index depth = 1; depth <= std::ssize(list); ++depth) {
    if (!genes.contains(list[depth - 1]) || ++hits < most) continue;
    return (depth == hits && 2 * count < measured) ||
           hypergeometric_tail(hits, depth, count, measured) < 1e-4;
  }
  return false;
}

}  // namespace

std::string print_of_array(const Source& data) {
  constexpr Index examined = 32;
  const Indices rows = own_rows(data);
  const Prints prints = prints_of(data, pick(rows, spread_over(std::ssize(rows), examined)), 0);
  return fmt::format("{:016x}", fingerprint(std::as_bytes(std::span(prints)), data.samples()));
}

void remember_choice(const InMemory& finished) {
  constexpr Index most_rows = 200;
  constexpr Index most_leaders = 10;
  constexpr std::size_t most_runs = 64;
  Choice choice{.preferred = {finished.preferred.begin(), finished.preferred.end()},
                .measured = finished.genes_used,
                .samples = finished.seen};
  for (const auto& [name, table] : finished.files.tables) {
    if (name == "features.tsv" || name == "panel.tsv")
      choice.lists.push_back(best_first(table, choice.preferred));
  }
  if (const Source* data = data_in_memory(&finished)) {
    const Indices seen = rows_named(*data, finished.seen.names);
    const Indices rows = pick(seen, spread_over(std::ssize(seen), most_rows));
    choice.rows = sorted(prints_of(*data, rows, telling_values));
    NameSet leaders;
    for (const Names& list : choice.lists)
      leaders.insert(list.begin(), list.begin() + std::min(std::ssize(list), most_leaders));
    choice.leaders = readings_of(*data, rows, leaders);
  }
  const std::scoped_lock lock(choices_mutex);
  choices.push_back(std::make_shared<const Choice>(std::move(choice)));
  if (choices.size() > most_runs) choices.pop_front();
}

Overlap overlap_with_choosers(const Names& genes, const SeenSamples& samples, const Source* data) {
  std::unique_lock lock(choices_mutex);
  auto choosers = choices;
  lock.unlock();
  std::erase_if(choosers, [&](const auto& choice) {
    if (std::ssize(genes) >= choice->measured) return true;
    NameSet wanted(genes.begin(), genes.end());
    for (const std::string& gene : choice->preferred) wanted.erase(gene);
    return std::ranges::none_of(
        choice->lists, [&](const Names& list) { return leads(wanted, list, choice->measured); });
  });
  const Prints rows = choosers.empty() || data == nullptr
                          ? Prints()
                          : prints_of(*data, rows_named(*data, samples.names), telling_values);
  Overlap worst = Overlap::no_run;
  for (const auto& choice : choosers) {
    const auto was_seen = [&](auto row) { return std::ranges::binary_search(choice->rows, row); };
    if (std::ranges::any_of(rows, was_seen)) return Overlap::certain;
    const Overlap by_name = overlap_of(choice->samples, samples);
    if (by_name == Overlap::in_names && data != nullptr && ranks_alike(*choice, *data, samples))
      return Overlap::certain;
    worst = std::max(worst, by_name);
  }
  return worst;
}

}  // namespace cosift::package
