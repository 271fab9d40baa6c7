#include "io/cohort/pseudobulk.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/cohort/covariates.h"
#include "io/cohort/loading.h"
#include "io/source/labels.h"

namespace cosift {
namespace {

constexpr const char* cells_annotation = "cells";

// The cells of each sum, in the order of the annotations' values.
struct Pools {
  Names names;
  std::vector<Indices> members;
};

Pools pools_of(const InputFile& file, const Names& keys, Names& warnings) {
  Indices cells = sequence(file.source().samples());
  for (const std::string& key : keys) {
    const Names values = file.column(key);
    const auto lost = std::erase_if(cells, [&](Index i) { return values[i].empty(); });
    if (cells.empty())
      throw input_error("no cell of '{}' is left with a value in '{}'. Check ⟦pseudobulk⟧.",
                        file.path(), key);
    if (lost > 0)
      warnings.push_back(fmt::format("left out {} with no value in column '{}'.",
                                     counted(Index(lost), "cell"), key));
  }
  std::vector<Labels> levels;
  for (const std::string& key : keys)
    levels.push_back(Labels::from_values(complete_column(file, cells, key, "⟦pseudobulk⟧")));
  std::map<std::vector<int>, Indices> found;
  std::vector<int> codes(keys.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    for (std::size_t k = 0; k < keys.size(); ++k) codes[k] = levels[k].codes[i];
    found[codes].push_back(cells[i]);
  }
  if (std::ssize(found) * file.source().features() > std::numeric_limits<int>::max()) {
    throw input_error(
        "⟦pseudobulk⟧ would make {} of '{}', whose sums need over 16 GB. Name annotations with "
        "fewer "
        "values, such as the donor and the cell type, or choose some cells with ⟦where⟧.",
        counted(std::ssize(found), "sample"), file.path());
  }
  Pools pools;
  for (auto& [own, members] : found) {
    Names parts;
    for (std::size_t k = 0; k < keys.size(); ++k) parts.push_back(levels[k].classes[own[k]]);
    pools.names.push_back(fmt::format("{}", fmt::join(parts, "_")));
    pools.members.push_back(std::move(members));
  }
  return pools;
}

void annotate_pools(Source& pooled, const InputFile& file, const Pools& pools, const Names& keys,
                    const Names& in_use) {
  Indices firsts;
  Indices sizes;
  for (const Indices& members : pools.members) {
    firsts.push_back(members[0]);
    sizes.push_back(std::ssize(members));
  }
  const auto [fewest, most] = std::ranges::minmax(sizes);
  Names dropped;
  for (const Annotation& column : file.source().sample_columns) {
    // A file of sums has its numbers of cells already.
    if (column.name == cells_annotation && most > 1) continue;
    const Names values = column.values();
    const auto mixed = std::ranges::find_if(pools.members, [&](const Indices& members) {
      return std::ranges::any_of(members, [&](Index i) { return values[i] != values[members[0]]; });
    });
    // A key's cells may differ in spelling.
    if (mixed == pools.members.end() || find_name(keys, column.name)) {
      pooled.sample_columns.push_back(Annotation::of(column.name, pick(values, firsts)));
      pooled.sample_columns.back().is_categorical = column.is_categorical;
      pooled.sample_columns.back().levels = column.levels;
    } else if (find_name(in_use, column.name)) {
      throw input_error(
          "column '{0}' differs between the cells of '{1}', or is missing for some, so their sum "
          "has no value for it. Add '{0}' to ⟦pseudobulk⟧, or choose cells with ⟦where⟧.",
          column.name, pools.names[mixed - pools.members.begin()]);
    } else {
      dropped.push_back(column.name);
    }
  }
  Names counts;
  for (const Index size : sizes) counts.push_back(std::to_string(size));
  if (std::ranges::count(pooled.sample_columns, cells_annotation, &Annotation::name) == 0)
    pooled.sample_columns.push_back(Annotation::of(cells_annotation, std::move(counts)));
  pooled.sample_names = Annotation::of("", pools.names);
  pooled.notes.push_back(fmt::format(
      "Summed {} by {} into {} of {} to {}; the annotation '{}' has their numbers.{}",
      counted(std::reduce(sizes.begin(), sizes.end()), "cell"), list_names(keys),
      counted(std::ssize(sizes), "sample"), fewest, counted(most, "cell"), cells_annotation,
      dropped.empty() ? ""
                      : fmt::format(" Annotations that vary within them were left out: {}.",
                                    list_names(dropped))));
}

// Sums of whole numbers are exact, and so the same at any rank count.
RowMatrix summed_cells(const Communicator& comm, const InputFile& file, const Indices& pool_of,
                       Index pools, const Progress& progress) {
  const Source& source = file.source();
  const Index width = source.features();
  const Range mine = source.own_samples.value_or(comm.share_of(source.samples()));
  constexpr Index none = std::numeric_limits<Index>::max();
  Index first_fault = none;
  double fault = 0;
  RowMatrix sums;
  comm.agree([&] {
    sums = RowMatrix::allocate<double>(pools, width);
    const auto values = sums.values<double>();
    std::ranges::fill(values, 0.0);
    for (const Range block : row_blocks(source, mine)) {
      Indices cells = sequence(block);
      std::erase_if(cells, [&](Index i) { return pool_of[i] < 0; });
      if (cells.empty()) continue;
      const RowMatrix counts = source.read(cells, sequence(width));
      for (Index i = 0; i < counts.rows(); ++i) {
        counts.for_each_stored(i, [&](Index j, double value) {
          values[pool_of[cells[i]] * width + j] += value;
          if ((value >= 0 && value < largest_value && value == std::floor(value)) ||
              first_fault != none)
            return;
          first_fault = cells[i] * width + j;
          fault = value;
        });
      }
      if (first_fault != none) return;
      progress.report(block.end - mine.begin, mine.size());
    }
  });
  const Index place = comm.min(first_fault);
  fault = comm.sum(place == first_fault ? fault : 0.0);
  comm.on_root([&] {
    if (place == none) return;
    throw input_error(
        "⟦pseudobulk⟧ sums counts, and '{}' has {:.6g} at cell '{}', gene '{}'. Give the raw "
        "counts, which "
        "⟦layer⟧ can choose if the file has them.",
        file.path(), fault, file.sample_names()[place / width],
        file.feature_names()[place % width]);
  });
  comm.sum(sums.values<double>());
  return sums;
}

// As a file of the sums would be read.
RowMatrix as_float_if_exact(const RowMatrix& sums) {
  const auto values = sums.values<double>();
  if (std::ranges::max(values) > 1 << std::numeric_limits<float>::digits) return sums;
  RowMatrix narrow = RowMatrix::allocate<float>(sums.rows(), sums.columns());
  std::ranges::transform(values, narrow.values<float>().begin(),
                         [](double sum) { return static_cast<float>(sum); });
  return narrow;
}

}  // namespace

Source pseudobulk(const Communicator& comm, const InputFile& file, const Names& keys,
                  const Names& in_use, Index memory, const Progress& progress) {
  const Source& cells = file.source();
  Source pooled{.format = cells.format,
                .matrix = {},
                .feature_names = cells.feature_names,
                .feature_columns = cells.feature_columns,
                .notes = cells.notes};
  Indices pool_of(cells.samples(), -1);
  Pools pools;
  comm.on_root([&] {
    pools = pools_of(file, keys, pooled.warnings);
    annotate_pools(pooled, file, pools, keys, in_use);
    for (Index p = 0; p < std::ssize(pools.members); ++p) {
      for (const Index i : pools.members[p]) pool_of[i] = p;
    }
  });
  comm.broadcast(std::span(pool_of));
  const Index count = comm.from_root(std::ssize(pools.names));
  comm.agree([&] {
    const Index need = count * cells.features() * Index{sizeof(double) + sizeof(float)};
    if (need <= memory) return;
    throw input_error(
        "⟦pseudobulk⟧ would make {} of {}, for which each rank needs {} MB and may use {} MB. Sum "
        "by fewer columns, choose some cells with ⟦where⟧, or allow more memory.",
        counted(count, "sample"), counted(cells.features(), "gene"), need / 1'000'000,
        memory / 1'000'000);
  });
  RowMatrix sums = summed_cells(comm, file, pool_of, count, progress);
  comm.agree([&] { sums = as_float_if_exact(sums); });
  pooled.matrix = {.rows = sums.rows(),
                   .columns = sums.columns(),
                   .storage = "summed",
                   .value_bytes = sums.is_double() ? 8 : 4,
                   .read = [sums](const Indices& rows, const Indices& columns, bool /*transposed*/,
                                  const Progress&) { return sums.packed(rows, columns); },
                   .reads_in_parallel = true,
                   .held_bytes = sums.bytes()};
  return pooled;
}

}  // namespace cosift
