#include "io/cohort/joined_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "io/formats/data_files.h"
#include "io/formats/open_source.h"
#include "io/text/spelling.h"

namespace cosift {
namespace {

// The genes of the first file, and where each later one has them.
class GeneJoin {
 public:
  // For each of the first file's genes, its place here, or −1. Features that share a name are
  // paired in order, if both files have equally many.
  Indices add(const Source& source, const std::string& file) {
    const Names names = normalised(source.feature_names.values());
    if (names_.empty()) {
      names_ = names;
      title_ = source.feature_names.name;
      common_ = sequence(std::ssize(names));
      for (const Index j : common_) places_[names[j]].push_back(j);
    }
    Indices places = names == names_ ? sequence(std::ssize(names)) : places_in(names);
    const Names before = pick(names_, first_of(common_, 3));
    std::erase_if(common_, [&](Index j) { return places[j] < 0; });
    if (common_.empty()) {
      throw input_error(
          "'{}' has none of the genes that the files before it share. It has {}; they have {}. "
          "Give "
          "all the same kind of name, with ⟦feature-column⟧ or in 'cosift import', or leave it "
          "out.",
          file, list_names(first_of(names, 3)), list_names(before));
    }
    sizes_.push_back(std::ssize(names));
    for (const Annotation& column : source.feature_columns) add_column(column, places);
    return places;
  }

  const Indices& common() const { return common_; }

  void describe(Source& whole, const Names& files) const {
    const Names kept = pick(names_, common_);
    whole.feature_names = Annotation::of(title_, kept);
    for (const auto& [name, values] : columns_) {
      if (std::ranges::count(disputed_, name) == 0)
        whole.feature_columns.push_back(Annotation::of(name, pick(values, common_)));
    }
    if (!disputed_.empty()) {
      whole.notes.push_back(
          fmt::format("Left out the gene annotations that differ between files: {}.",
                      list_names(distinct(disputed_))));
    }
    Names lost = concatenated(names_, {others_.begin(), others_.end()});
    const std::unordered_set<std::string_view> shared(kept.begin(), kept.end());
    std::erase_if(lost, [&](const std::string& name) { return shared.contains(name); });
    if (lost.empty()) return;
    lost = distinct(std::move(lost));
    const auto fewest = std::ranges::min_element(sizes_);
    whole.warnings.push_back(fmt::format(
        "kept the {} that all files have, and left out {} not common to all: {}. '{}' has the "
        "fewest genes, {}.",
        counted(std::ssize(kept), "gene"), lost.size(), list_names(lost, 5),
        files[fewest - sizes_.begin()], *fewest));
  }

 private:
  Indices places_in(const Names& names) {
    std::unordered_map<std::string, Indices> here;
    for (Index j = 0; j < std::ssize(names); ++j) here[names[j]].push_back(j);
    Indices places(names_.size(), -1);
    for (const auto& [name, own] : here) {
      const auto first = places_.find(name);
      if (first == places_.end()) {
        others_.insert(name);
      } else if (first->second.size() == own.size()) {
        for (std::size_t k = 0; k < own.size(); ++k) places[first->second[k]] = own[k];
      }
    }
    return places;
  }

  void add_column(const Annotation& column, const Indices& places) {
    if (std::ranges::count(disputed_, column.name) > 0) return;
    const Names values = column.values();
    const auto known = std::ranges::find(columns_, column.name, &Column::first);
    if (known == columns_.end()) {
      Names& own = columns_.emplace_back(column.name, Names(names_.size())).second;
      for (const Index j : common_) own[j] = values[places[j]];
    } else if (std::ranges::any_of(
                   common_, [&](Index j) { return known->second[j] != values[places[j]]; })) {
      disputed_.push_back(column.name);
    }
  }

  using Column = std::pair<std::string, Names>;

  Names names_;
  std::string title_;
  std::unordered_map<std::string, Indices> places_;
  Indices common_;
  std::unordered_set<std::string> others_;  // Genes that the first file lacks.
  Indices sizes_;
  std::vector<Column> columns_;
  Names disputed_;
};

// An annotation must outlive its file, and an atlas has many: its values are kept end to end.
struct PackedColumn {
  std::string name;
  std::string text = {};  // Each value ends with a zero byte.
  Index count = 0;
  Index files = 0;
  bool is_categorical = false;
  Names levels = {};                // As the first file to declare any has them.
  std::exception_ptr failure = {};  // Of no consequence unless the column is wanted.

  void add(const Annotation& column, Index first_sample) {
    if (count > first_sample) return;  // The file has two of this name.
    text.append(first_sample - count, '\0');
    count = first_sample;
    ++files;
    is_categorical = is_categorical || column.is_categorical;
    try {
      if (levels.empty() && column.levels) levels = column.levels();
      for (const std::string& value : column.values()) {
        text.append(value, 0, value.find('\0')).push_back('\0');
        ++count;
      }
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }

  Names values(Index samples) const {
    if (failure) std::rethrow_exception(failure);
    Names all(samples);
    std::size_t at = 0;
    for (Index i = 0; i < count; ++i) at += all[i].assign(&text[at]).size() + 1;
    return all;
  }
};

void add_packed(std::vector<PackedColumn>& columns, const Source& source, Index first_sample) {
  const Names own = names_of(source.sample_columns);
  for (const Annotation& column : source.sample_columns) {
    auto known = std::ranges::find(columns, column.name, &PackedColumn::name);
    // In another letter case, unless this file has both.
    if (const auto like = find_name(names_of(columns), column.name);
        like && std::ranges::count(own, columns[*like].name) == 0)
      known = columns.begin() + *like;
    (known == columns.end() ? columns.emplace_back(column.name) : *known).add(column, first_sample);
  }
}

void unpack_into(Source& whole, std::vector<PackedColumn> columns, Index files) {
  Names partial;
  for (PackedColumn& column : columns) {
    if (lower_case(column.name) == file_annotation) {
      column.name = "original_" + column.name;
      whole.notes.push_back(
          fmt::format("The files' own column '{}' is now '{}'.", file_annotation, column.name));
    }
    if (column.files < files)
      partial.push_back(fmt::format("{} (in {})", column.name, column.files));
    const auto kept = std::make_shared<const PackedColumn>(std::move(column));
    whole.sample_columns.push_back(
        {kept->name, [kept, samples = whole.samples()] { return kept->values(samples); },
         kept->is_categorical, [kept] { return kept->levels; }});
  }
  if (partial.empty()) return;
  whole.notes.push_back(fmt::format(
      "Annotations that only some files have, and that are missing for the others' samples: {}.",
      list_names(partial)));
}

void name_samples(Source& whole, Names names, const Indices& file_of, const Names& files) {
  std::unordered_map<std::string_view, Index> only_file;  // Or −1.
  for (std::size_t i = 0; i < names.size(); ++i) {
    Index& file = only_file.try_emplace(names[i], file_of[i]).first->second;
    if (file != file_of[i]) file = -1;
  }
  const Indices repeats =
      where(std::ssize(names), [&](Index i) { return only_file[names[i]] < 0; });
  for (const Index i : repeats) names[i] = name_in_file(files[file_of[i]], names[i]);
  if (!repeats.empty()) {
    whole.notes.push_back(fmt::format(
        "{} have a name that another file has too. They are taken as different samples, and named "
        "like {}.",
        counted(std::ssize(repeats), "sample"), names[repeats[0]]));
  }
  whole.sample_names = Annotation::of("", std::move(names));
  whole.sample_columns.push_back(
      {file_annotation, [files, file_of] { return pick(files, file_of); }, true});
}

// What the readers said, each once, with the files of which they said it.
class Remarks {
 public:
  void add(const Names& texts, const std::string& file) {
    for (const std::string& text : texts) {
      if (files_[text].empty()) texts_.push_back(text);
      files_[text].push_back(file);
    }
  }

  Names all() const {
    Names lines;
    for (const std::string& text : texts_)
      lines.push_back(fmt::format("{}: {}", list_names(files_.at(text), 2), text));
    return lines;
  }

 private:
  Names texts_;
  std::unordered_map<std::string, Names> files_;
};

}  // namespace

void name_features_by(Source& source, const std::string& column, const std::string& file) {
  if (column.empty() || column == source.feature_names.name) return;
  source.feature_names = source.feature_columns[require_name(names_of(source.feature_columns),
                                                             column, "gene annotation", file)];
}

JoinedFiles join_files(const Names& files, const ReadOptions& options,
                       const std::string& feature_column) {
  const Names labels = short_names(files);
  ReadOptions of_one = options;
  of_one.sample_count.reset();
  JoinedFiles joined;
  Source& whole = joined.source;
  GeneJoin genes;
  std::vector<PackedColumn> columns;
  Names samples;
  Indices file_of;
  Names formats;
  Remarks notes;
  Remarks warnings;
  for (Index f = 0; f < std::ssize(files); ++f) {
    of_one.progress = options.progress.step(f, std::ssize(files));
    Source source = open_source(files[f], of_one);
    name_features_by(source, feature_column, files[f]);
    joined.parts.push_back({files[f],
                            {source.samples(), source.features(), source.samples_in,
                             source.matrix.value_bytes, source.matrix.sparse_values.value_or(-1)},
                            genes.add(source, files[f])});
    add_packed(columns, source, std::ssize(samples));
    samples = concatenated(std::move(samples), normalised(source.sample_names.values()));
    file_of.resize(samples.size(), f);
    formats.push_back(source.format);
    notes.add(source.notes, labels[f]);
    warnings.add(source.warnings, labels[f]);
    whole.goes_by_sheet = whole.goes_by_sheet || source.goes_by_sheet;
    of_one.progress.report(1);
  }
  for (FilePart& part : joined.parts) part.places = pick(part.places, genes.common());
  whole.format =
      fmt::format("{} in {}", list_names(distinct(formats)), counted(std::ssize(files), "file"));
  whole.matrix = stacked_files(joined.parts, of_one);
  whole.notes = concatenated(
      {fmt::format("Joined {}: {}.", counted(std::ssize(files), "file"), list_names(labels, 5))},
      notes.all());
  whole.warnings = warnings.all();
  genes.describe(whole, files);
  unpack_into(whole, std::move(columns), std::ssize(files));
  name_samples(whole, std::move(samples), file_of, labels);
  return joined;
}

}  // namespace cosift
