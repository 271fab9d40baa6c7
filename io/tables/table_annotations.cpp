#include "io/tables/table_annotations.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "engine/base/error.h"
#include "io/names/name_parts.h"
#include "io/names/sample_match.h"
#include "io/source/source_subset.h"
#include "io/tables/name_kinds.h"
#include "io/text/shell_word.h"

namespace cosift {

namespace {

// Annotations stand before or after the values.
constexpr Index most_at_an_edge = 20;

bool is_near_an_edge(Index k, Index count) {
  return k < most_at_an_edge || k >= count - most_at_an_edge;
}

bool has_in_any_case(const Names& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& other) {
    return other.size() == name.size() && lower_case(other) == lower_case(name);
  });
}

bool is_said_annotation(std::string_view name, const ReadOptions& options) {
  return has_in_any_case(options.sample_columns, name) ||
         has_in_any_case(options.annotations, name);
}

// In order, those of `names` that the sample sheet lists; none unless it lists most of them.
Names listed_among(const Names& names, const ReadOptions& options) {
  if (options.known_samples.empty()) return {};
  const SampleMatch match = match_samples(names, options.known_samples);
  if (2 * match.matched <= std::ssize(names)) return {};
  return sorted(pick(names, where(std::ssize(names),
                                  [&](Index k) { return match.rows[k] != SampleMatch::none; })));
}

// The top of a column of numbers.
struct Profile {
  std::vector<double> logs;  // Centred, and of unit length.
  double size = 0;
  Index wholes = 0;  // Apart from zeros.
  Index fractions = 0;
  bool varies = false;

  static Profile of(const NumberTable& table, Index column) {
    Profile profile;
    for (const std::vector<double>& row : table.first_rows()) {
      const double value = std::isfinite(row[column]) ? row[column] : 0;
      profile.logs.push_back(std::asinh(value));
      profile.size += std::abs(value);
      if (value != 0) ++(value == std::floor(value) ? profile.wholes : profile.fractions);
    }
    std::vector<double>& logs = profile.logs;
    profile.varies = std::ranges::adjacent_find(logs, std::not_equal_to()) != logs.end();
    const double mean = std::reduce(logs.begin(), logs.end()) / real(logs.size());
    for (double& value : logs) value -= mean;
    const double length = std::sqrt(profile.correlation(profile));
    for (double& value : logs) value = length > 0 ? value / length : 0;
    return profile;
  }

  double correlation(const Profile& other) const {
    return std::inner_product(logs.begin(), logs.end(), other.logs.begin(), 0.0);
  }

  bool is_of_another_kind_than(const Profile& sample) const {
    constexpr Index least_evidence = 8;
    return size > 100 * sample.size ||
           (fractions == 0 && wholes >= least_evidence && sample.fractions > sample.wholes) ||
           (sample.fractions == 0 && sample.wholes >= least_evidence && fractions > wholes);
  }
};

// How a column's values compare with those of some columns that are surely samples.
struct ColumnSimilarity {
  bool is_of_another_kind = false;
  bool is_unrelated = false;  // As a failed sample may also be.

  static ColumnSimilarity of(const NumberTable& table, Index column, Indices samples) {
    constexpr std::size_t least_rows = 8;
    constexpr std::size_t least_rows_to_correlate = 30;
    std::erase(samples, column);
    if (samples.size() < 2 || table.first_rows().size() < least_rows) return {};
    const Profile own = Profile::of(table, column);
    ColumnSimilarity found{true, table.first_rows().size() >= least_rows_to_correlate};
    Profile before = Profile::of(table, samples.back());
    for (const Index c : samples) {
      Profile sample = Profile::of(table, c);
      found.is_of_another_kind = found.is_of_another_kind && own.is_of_another_kind_than(sample);
      found.is_unrelated =
          found.is_unrelated && sample.correlation(before) > 0.6 && sample.correlation(own) < 0.5;
      before = std::move(sample);
    }
    return found;
  }
};

// The columns that the sheet lists or else, of those not named like annotations, the commonest
// shape.
Indices surest_samples(const Indices& columns, const Names& names, const Names& listed) {
  std::map<std::string, Indices> of_shape;
  for (const Index c : columns) {
    if (listed.empty() ? !may_be_annotation_name(names[c])
                       : std::ranges::binary_search(listed, names[c]))
      of_shape[listed.empty() ? shape_of(names[c]) : ""].push_back(c);
  }
  Indices most;
  for (const auto& [shape, alike] : of_shape) {
    if (alike.size() > most.size()) most = alike;
  }
  return most;
}

// Without those such as Illumina's Detection Pval, which follow each sample.
Indices without_statistics(const Indices& columns, const Names& names, const ReadOptions& options,
                           Names& warnings) {
  Indices kept;
  Names statistics;
  for (const Index c : columns) {
    if (is_statistic_name(names[c]) && !find_name(options.measured, names[c]) &&
        std::ranges::count(options.known_samples, names[c]) == 0) {
      statistics.push_back(names[c]);
    } else {
      kept.push_back(c);
    }
  }
  if (kept.empty() || statistics.empty()) return columns;
  warnings.push_back(fmt::format(
      "set aside {} named like statistics of the samples: {}. ⟦measured⟧ keeps those it names.",
      counted(std::ssize(statistics), "column"), list_names(statistics, 3)));
  return kept;
}

// Two of three witnesses set a column aside: its name, its values, and a sheet that omits it.
Indices samples_among(const Indices& columns, const NumberTable& table, const ReadOptions& options,
                      const std::string& file, Names& warnings) {
  const Names& names = table.column_names();
  const Index width = std::ssize(names);
  const Index examined = table.first_rows().empty() ? 0 : std::ssize(table.first_rows()[0]);
  const Names listed = listed_among(pick(names, columns), options);
  if (width > 1 && listed.empty() && options.measured.empty() &&
      std::ranges::all_of(names, may_be_annotation_name)) {
    throw input_error(
        "'{}' has the columns {}, which are measures of one sample or statistics, and not samples. "
        "Give a table with a column for each sample, or name the samples with ⟦measured⟧.",
        file, list_names(names, 6));
  }
  Indices samples = surest_samples(columns, names, listed);
  std::erase_if(samples, [&](Index c) { return c >= examined; });
  samples = first_of(samples, most_at_an_edge);
  if (samples.empty()) return columns;
  const bool most_are_numbered =
      width - std::ranges::count_if(names, has_digit) <= std::min(most_at_an_edge, width / 2);
  Indices kept;
  for (const Index c : columns) {
    const std::string& name = names[c];
    const bool stands_out = most_are_numbered && !has_digit(name);
    kept.push_back(c);
    if ((!is_near_an_edge(c, width) && !stands_out) || c >= examined ||
        std::ranges::binary_search(listed, name) || find_name(options.measured, name) ||
        (has_digit(name) && shape_of(name) == shape_of(names[samples[0]])))
      continue;
    const ColumnSimilarity values = ColumnSimilarity::of(table, c, samples);
    const bool by_name = may_be_annotation_name(name);
    const bool by_values = values.is_of_another_kind || values.is_unrelated;
    const bool by_sheet = !listed.empty();
    if (int{by_name} + int{by_values} + int{by_sheet} >= 2) {
      kept.pop_back();
      warnings.push_back(fmt::format(
          "took the column '{0}' for an annotation of the genes, going by {1} and {2}. Confirm "
          "that with ⟦annotation={3}⟧, or use it as a sample with ⟦measured={3}⟧.",
          name, by_name ? "its name" : "its values", by_sheet ? "the sample sheet" : "its values",
          shell_word(name)));
    } else if (values.is_of_another_kind || (by_name && has_digit(names[samples[0]])) ||
               (values.is_unrelated &&
                (width <= most_at_an_edge || shape_of(name) != shape_of(names[samples[0]])))) {
      warnings.push_back(fmt::format(
          "took the column '{0}' for a sample, though it is unlike the others. If it describes the "
          "genes, add ⟦annotation={1}⟧; if not, ⟦measured={1}⟧.",
          name, shell_word(name)));
    }
  }
  return kept;
}

bool is_known_feature(const std::string& name, const ReadOptions& options) {
  return find_name(options.measured, name) || std::ranges::count(options.known_features, name) > 0;
}

std::string doubt_of_gene(const std::string& name, std::string_view cause) {
  return fmt::format(
      "took '{0}' for a gene, though {1}. If it describes the samples, add ⟦annotation={2}⟧; if "
      "not, ⟦measured={2}⟧.",
      name, cause, shell_word(name));
}

// Without those that are named like clinical facts or like sums.
Indices genes_among(const Indices& features, const Names& names, const ReadOptions& options,
                    Names& warnings) {
  const Index count = std::ssize(features);
  std::vector<FeatureName> kinds;
  for (const Index j : features) kinds.push_back(kind_of_feature_name(names[j]));
  // Proteins and pathways have phrases for names, with any word in them.
  const bool phrases_are_usual = 10 * std::ranges::count(kinds, FeatureName::phrase) > count;
  const auto is_usual = [&](FeatureName kind) {
    return kind == FeatureName::symbol || (phrases_are_usual && kind == FeatureName::phrase);
  };
  const Range genes{std::ranges::find_if(kinds, is_usual) - kinds.begin(),
                    kinds.rend() - std::find_if(kinds.rbegin(), kinds.rend(), is_usual)};
  if (genes.size() <= 0) return features;
  Indices kept;
  for (Index k = 0; k < count; ++k) {
    const std::string& name = names[features[k]];
    kept.push_back(features[k]);
    if (kinds[k] == FeatureName::symbol || kinds[k] == FeatureName::phrase || is_read_tally(name) ||
        is_known_feature(name, options))
      continue;
    const bool is_outside = k < genes.begin || k >= genes.end;
    const bool is_phrase = kinds[k] == FeatureName::clinical_phrase;
    if (kinds[k] == FeatureName::annotation || (is_phrase ? !phrases_are_usual : is_outside)) {
      kept.pop_back();
      warnings.push_back(fmt::format(
          "set aside '{0}', which is not named like a gene. Confirm that with ⟦annotation={1}⟧, or "
          "use it as a gene with ⟦measured={1}⟧.",
          name, shell_word(name)));
    } else if (is_phrase ? is_outside
                         : is_near_an_edge(k, count) || std::ranges::none_of(name, [](char c) {
                             return c >= 'a' && c <= 'z';
                           })) {
      warnings.push_back(doubt_of_gene(name, "it is named like an annotation"));
    }
  }
  return kept;
}

std::string doubt_of_annotation(const std::string& name) {
  return fmt::format(
      "took the numbers of '{0}' for an annotation, going by its name. Confirm that with "
      "⟦annotation={1}⟧, or use them as expression values with ⟦measured={1}⟧.",
      name, shell_word(name));
}

Annotation feature_as_annotation(const Source& source, Index feature, const std::string& name) {
  return {name, [whole = Source{"", source.matrix, source.samples_in}, feature] {
            const RowMatrix column = whole.read(sequence(whole.samples()), {feature});
            const Indices only{0};
            Names texts;
            for (Index i = 0; i < column.rows(); ++i) {
              double value = 0;
              column.read(i, only, &value);
              texts.push_back(std::isnan(value) ? "" : number_text(value));
            }
            return texts;
          }};
}

// Of columns of days or reads among logarithms, whatever they are called.
void warn_of_whole_numbers(const Indices& genes, const NumberTable& table,
                           const ReadOptions& options, Names& warnings) {
  constexpr Index least_evidence = 8;
  const Index count = std::ssize(genes);
  if (count <= most_at_an_edge || table.first_rows().empty() ||
      genes.back() >= std::ssize(table.first_rows()[0]))
    return;
  const Index middle = (count - most_at_an_edge) / 2;
  for (const Index k : sequence({middle, middle + most_at_an_edge})) {
    const Profile gene = Profile::of(table, genes[k]);
    if (gene.fractions <= gene.wholes) return;
  }
  const Names small = table.odd_ones(true);
  for (Index k = 0; k < count; ++k) {
    const std::string& name = table.column_names()[genes[k]];
    if (!is_near_an_edge(k, count) || find_name(small, name) || is_known_feature(name, options))
      continue;
    const Profile own = Profile::of(table, genes[k]);
    // A gene at the floor of a scale has one value.
    if (own.fractions == 0 && own.wholes >= least_evidence && own.varies)
      warnings.push_back(doubt_of_gene(name, "it holds whole numbers and the others do not"));
  }
}

}  // namespace

void mark_annotations(TableLayout& layout, const Names& first_names, const ReadOptions& options) {
  const auto rule_for = [&](const Names& side) {
    Names known = options.known_features;
    if (!listed_among(side, options).empty()) known = concatenated(known, options.known_samples);
    std::erase_if(known, [](const std::string& name) { return !is_annotation_name(name); });
    return [said = concatenated(options.sample_columns, options.annotations),
            measured = concatenated(options.measured, known)](std::string_view name) {
      return has_in_any_case(said, name) ||
             (is_annotation_name(name) && !has_in_any_case(measured, name));
    };
  };
  const auto is_text_column = rule_for(layout.head.header);
  for (std::size_t c = 1; c < layout.is_text.size(); ++c) {
    if (is_text_column(layout.head.header[c])) layout.is_text[c] = true;
  }
  layout.is_text_row = rule_for(first_names);
}

void warn_of_doubts(Source& source, const NumberTable& table, const TableLayout& declared,
                    const ReadOptions& options) {
  const auto check = [&](const NumberTable::Text& text) {
    if (is_said_annotation(text.name, options) || !is_annotation_name(text.name) ||
        std::ranges::none_of(text.values, is_number) ||
        !std::ranges::all_of(text.values, [](const std::string& value) {
          return is_number(value) || is_missing(value);
        }))
      return;
    source.warnings.push_back(doubt_of_annotation(text.name));
  };
  for (Index k = declared.text_rows; k < std::ssize(table.text_rows()); ++k)
    check(table.text_rows()[k]);
  const Names said_text =
      pick(declared.head.header,
           where(std::ssize(declared.is_text), [&](Index c) { return declared.is_text[c]; }));
  for (const NumberTable::Text& column : table.text_columns()) {
    if (is_annotation_name(column.name) && std::ranges::count(said_text, column.name) == 0)
      check(column);
  }
  const Names odd = concatenated(table.odd_ones(true), table.odd_ones(false));
  for (const std::string& name : odd) {
    // One that was set aside has had its word.
    if (find_name(options.measured, name) || is_read_tally(name) ||
        (!find_name(source.sample_names.values(), name) &&
         !find_name(source.feature_names.values(), name)))
      continue;
    source.warnings.push_back(
        fmt::format("'{0}' holds small whole numbers, unlike the rest. If it is an annotation, add "
                    "⟦annotation={1}⟧; if not, ⟦measured={1}⟧.",
                    name, shell_word(name)));
  }
}

void set_aside_by_name(Source& source, const ReadOptions& options) {
  const Names names = source.feature_names.values();
  Indices kept;
  Indices annotations;
  for (Index j = 0; j < std::ssize(names); ++j) {
    const bool is_annotation =
        has_in_any_case(options.annotations, names[j]) ||
        (is_annotation_name(names[j]) && !is_known_feature(names[j], options));
    (is_annotation ? annotations : kept).push_back(j);
  }
  if (kept.empty()) return;
  for (const Index j : annotations) {
    if (!is_said_annotation(names[j], options))
      source.warnings.push_back(doubt_of_annotation(names[j]));
    if (!source.own_samples && !has_in_any_case(names_of(source.sample_columns), names[j]))
      source.sample_columns.push_back(feature_as_annotation(source, j, names[j]));
  }
  kept = genes_among(kept, names, options, source.warnings);
  if (kept.size() < names.size()) keep_features(source, kept);
}

void set_aside_by_content(Source& source, const NumberTable& table, const ReadOptions& options,
                          const std::string& file) {
  for (const bool of_columns : {false, true}) {
    const bool of_samples = of_columns == (source.samples_in == SamplesIn::columns);
    const Names names = (of_samples ? source.sample_names : source.feature_names).values();
    std::optional<Index> total = table.total(of_columns);
    const Names& known = of_samples ? options.known_samples : options.known_features;
    if (total && (find_name(options.measured, names[*total]) ||
                  std::ranges::count(known, names[*total]) > 0))
      total.reset();
    Indices kept = where(std::ssize(names), [&](Index k) { return k != total; });
    if (total) {
      source.warnings.push_back(
          fmt::format("set aside the {0} '{1}', which is the sum of the others. Confirm that with "
                      "⟦annotation={2}⟧, or use it with ⟦measured={2}⟧.",
                      of_columns ? "column" : "row", names[*total], shell_word(names[*total])));
    }
    if (!of_samples) {
      kept = genes_among(kept, names, options, source.warnings);
      if (of_columns) warn_of_whole_numbers(kept, table, options, source.warnings);
    } else if (of_columns) {
      kept = without_statistics(kept, names, options, source.warnings);
      kept = samples_among(kept, table, options, file, source.warnings);
    }
    if (kept.size() < names.size()) (of_samples ? keep_samples : keep_features)(source, kept);
  }
}

}  // namespace cosift
