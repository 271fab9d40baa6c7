#include "io/input/orientation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/input/sample_match.h"

namespace cosift {

namespace {

// How strongly a side looks like the samples: positive if it does, negative for the genes.
using Clue = std::function<int(const Side&)>;

bool starts_with_any(const std::string& text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

bool is_numbered(const std::string& text, char letter) {
  return text.size() > 1 && text[0] == letter &&
         text.find_first_not_of("0123456789_", 1) == std::string::npos;
}

int by_title(const Side& side) {
  const std::string title = lower_case(side.title);
  if (starts_with_any(title, {"sample", "patient", "cell", "barcode", "subject", "donor", "obs"}))
    return 1;
  return starts_with_any(title, {"gene", "symbol", "hugo", "hgnc", "probe", "feature", "id_ref",
                                 "ensembl", "entrez", "transcript", "target_id", "var"})
             ? -1
             : 0;
}

int by_spelling(const Side& side) {
  const Names well_known{"actb", "gapdh", "tp53", "trp53", "egfr", "myc",  "brca1",
                         "esr1", "a1bg",  "b2m",  "cd4",   "kras", "pten", "erbb2"};
  Index lead = 0;
  for (const std::string& original : side.names) {
    const std::string name = lower_case(original);
    if (std::ranges::count(well_known, name) > 0) return -1;
    if (starts_with_any(name, {"gsm", "tcga", "gtex", "srr", "err", "sample", "patient", "cell"}) ||
        name.ends_with(".bam") || name.ends_with(".cel") || is_numbered(name, 's'))
      ++lead;
    if (starts_with_any(name, {"ens", "ilmn_", "nm_", "gene", "probe"}) || name.ends_with("_at") ||
        is_numbered(name, 'g'))
      --lead;
  }
  return 2 * std::abs(lead) > std::ssize(side.names) ? (lead > 0 ? 1 : -1) : 0;
}

Clue overlap_with(const Names& known, int sign) {
  return [set = std::unordered_set<std::string_view>(known.begin(), known.end()),
          sign](const Side& side) {
    return sign * static_cast<int>(std::ranges::count_if(
                      side.names, [&](const std::string& name) { return set.contains(name); }));
  };
}

}  // namespace

void orient(Source& source, const Side& rows, const Side& columns, const ReadOptions& options,
            const std::string& file) {
  if (options.samples_in) {
    source.samples_in = *options.samples_in;
    return;
  }
  const auto has_wanted_column = [&](const Side& side) {
    return std::ranges::any_of(options.sample_columns,
                               [&](const std::string& name) {
                                 return find_name(side.annotation_names, name).has_value();
                               })
               ? 1
               : 0;
  };
  const std::vector<std::pair<const char*, Clue>> clues{
      {"the place of the sample annotations", has_wanted_column},
      {"the sample sheet's IDs",
       [&](const Side& side) {
         return static_cast<int>(match_samples(side.names, options.known_samples).recognised());
       }},
      {"the number of labels",
       [&](const Side& side) { return side.length == options.sample_count ? 1 : 0; }},
      {"the model's genes", overlap_with(options.known_features, -1)},
      {"the title of the names", by_title},
      {"the look of the names", by_spelling}};
  for (const auto& [reason, clue] : clues) {
    const int lead = clue(rows) - clue(columns);
    if (lead == 0) continue;
    source.samples_in = lead > 0 ? SamplesIn::rows : SamplesIn::columns;
    source.notes.push_back(
        fmt::format("Samples are in {}, going by {}; --samples-in overrides that.",
                    lead > 0 ? "rows" : "columns", reason));
    return;
  }
  throw input_error(
      "'{}' has {} ({}) and {} ({}), and nothing says which are the samples. Add --samples-in rows "
      "or --samples-in columns.",
      file, counted(rows.length, "row"), rows.names.empty() ? "unnamed" : list_names(rows.names, 3),
      counted(columns.length, "column"),
      columns.names.empty() ? "unnamed" : list_names(columns.names, 3));
}

}  // namespace cosift
