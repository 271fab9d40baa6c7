#include "io/tables/column_blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "io/names/name_parts.h"
#include "io/names/sample_match.h"
#include "io/tables/name_kinds.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

// The columns of one measure.
struct ColumnBlock {
  std::string measure;  // As `dotted` gives it.
  bool is_abundance;
  std::string name = {};  // As the file spells it.
  Indices columns = {};
  Names samples = {};

  // Beside "1 A" and "1 B", MaxQuant's channel "1" is their sum.
  void drop_summed_channels() {
    if (!measure.starts_with("reporter") || std::ranges::all_of(samples, is_digits)) return;
    const Indices kept =
        where(std::ssize(samples), [&](Index k) { return !is_digits(samples[k]); });
    columns = pick(columns, kept);
    samples = pick(samples, kept);
  }
};

// In lower case and of the same length, with dots for punctuation as R writes it.
std::string dotted(std::string_view title) {
  std::string key = lower_case(title);
  std::ranges::replace_if(key, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); }, '.');
  return key;
}

// To the block of the longest measure that begins or ends the title.
void add_to_block(std::vector<ColumnBlock>& blocks, Index column, const std::string& title) {
  const std::string key = dotted(title);
  ColumnBlock* best = nullptr;
  bool leads = false;
  for (ColumnBlock& block : blocks) {
    const std::size_t size = block.measure.size();
    if (key == block.measure) return;
    if (key.size() <= size + 1 || (best != nullptr && best->measure.size() >= size)) continue;
    const bool begins = key[size] == '.' && key.starts_with(block.measure);
    const bool ends = key[key.size() - size - 1] == '.' && key.ends_with(block.measure);
    if (!begins && !ends) continue;
    best = &block;
    leads = begins;
  }
  if (best == nullptr) return;
  const std::size_t size = best->measure.size();
  const std::string sample(trim(title.substr(leads ? size + 1 : 0, title.size() - size - 1)));
  if (word_lists::block_summaries.has(alphanumeric_key(sample))) return;
  best->name = title.substr(leads ? 0 : title.size() - size, size);
  best->columns.push_back(column);
  best->samples.push_back(sample);
}

// The best first.
std::vector<ColumnBlock> blocks_in(const Names& header) {
  std::vector<ColumnBlock> blocks;
  for (const std::string& name : word_lists::abundances) blocks.push_back({dotted(name), true});
  for (const std::string& name : word_lists::other_measures)
    blocks.push_back({dotted(name), false});
  for (Index c = 0; c < std::ssize(header); ++c) add_to_block(blocks, c, header[c]);
  for (ColumnBlock& block : blocks) block.drop_summed_channels();
  std::erase_if(blocks, [](const ColumnBlock& block) { return block.columns.empty(); });
  return blocks;
}

bool is_title_of_proteins(const std::string& title) {
  return word_lists::protein_titles.has(alphanumeric_key(title));
}

// Perseus writes the values first, and the names after them.
std::optional<Index> column_of_names(const std::vector<ColumnBlock>& blocks, const Names& header,
                                     const Names& first_names) {
  const auto is_first = [](const ColumnBlock& block) { return block.columns[0] == 0; };
  const bool begins_with_values = std::ranges::any_of(blocks, is_first);
  if (!begins_with_values && 2 * distinct(first_names).size() > first_names.size()) return 0;
  auto found = std::ranges::find_if(header, is_title_of_proteins);
  if (found == header.end())
    found =
        std::ranges::find_if(header, [](const auto& title) { return side_of_title(title) < 0; });
  if (found != header.end()) return found - header.begin();
  return begins_with_values ? std::nullopt : std::optional<Index>(0);
}

// Whether a program of proteomics wrote the table, or it is mostly blocks of the same samples.
bool is_made_of(const std::vector<ColumnBlock>& blocks, const Names& header) {
  if (blocks.empty() || !blocks[0].is_abundance) return false;
  const Names& samples = blocks[0].samples;
  Index alike = 0;
  for (const ColumnBlock& block : blocks) {
    if (2 * match_samples_exactly(samples, block.samples).matched > std::ssize(samples)) ++alike;
  }
  const bool is_of_proteins = std::ranges::any_of(header, is_title_of_proteins);
  if (is_of_proteins && (alike > 1 || blocks[0].measure.find("lfq") != std::string::npos))
    return true;
  return alike > 1 && 2 * alike * std::ssize(samples) > std::ssize(header);
}

// Then `CD4 count` and `CD4 intensity` are two features.
bool has_samples_in_rows(const Names& header, const Names& first_names,
                         const ReadOptions& options) {
  if (options.samples_in) return *options.samples_in == SamplesIn::rows;
  return side_of_title(header[0]) > 0 ||
         std::ranges::any_of(
             options.sample_columns,
             [&](const auto& name) { return find_name(header, name).has_value(); }) ||
         2 * match_samples(first_names, options.known_samples).matched > std::ssize(first_names) ||
         match_samples_exactly(header, options.known_features).matched > 0;
}

}  // namespace

bool choose_column_block(TableLayout& layout, const Names& first_names, const ReadOptions& options,
                         const std::string& file, Names& notes) {
  Names& header = layout.head.header;
  const std::vector<ColumnBlock> blocks = blocks_in(header);
  if (!is_made_of(blocks, header) || has_samples_in_rows(header, first_names, options))
    return false;
  const std::optional<Index> names = column_of_names(blocks, header, first_names);
  if (!names) return false;
  // A sheet may list the columns by their whole titles.
  const auto listed_in = [&](const ColumnBlock& block) {
    return match_samples_exactly(pick(header, block.columns), options.known_samples).matched;
  };
  const Names measures = names_of(blocks);
  const auto most_listed = std::ranges::max_element(blocks, {}, listed_in);
  if (match_samples_exactly(header, options.known_samples).matched > listed_in(*most_listed) &&
      options.layer.empty())
    return false;
  const ColumnBlock& chosen = options.layer.empty()
                                  ? *most_listed
                                  : blocks[require_name(measures, options.layer, "layer", file)];
  const bool keeps_titles = listed_in(chosen) > 0;

  layout.name_column = *names;
  layout.is_text.assign(header.size(), true);
  for (const ColumnBlock& block : blocks) {
    if (&block != &chosen) std::ranges::copy(block.columns, std::back_inserter(layout.skipped));
  }
  std::ranges::sort(layout.skipped);
  for (std::size_t k = 0; k < chosen.columns.size(); ++k) {
    layout.is_text[chosen.columns[k]] = false;
    if (!keeps_titles) header[chosen.columns[k]] = chosen.samples[k];
  }
  Names others = measures;
  std::erase(others, chosen.name);
  notes.push_back(fmt::format(
      "The values are the {} of '{}'.{}", counted(std::ssize(chosen.columns), "column"),
      chosen.name,
      others.empty() ? "" : fmt::format(" With ⟦layer⟧ the file offers: {}.", list_names(others))));
  return true;
}

}  // namespace cosift
