#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "engine/base/error.h"
#include "io/formats/preamble.h"

namespace cosift {

namespace {

constexpr std::string_view field_prefix = "!Sample_";

// A field of GEO's own, or a key among the characteristics.
struct Column {
  std::string key;
  bool is_field;
  bool is_second_channel;
  Index occurrence;  // Of the key within a sample, from 1.
  std::map<Index, std::string> cells = {};
  std::string name = {};

  bool has_values() const {
    return std::ranges::any_of(cells, [](const auto& cell) { return !is_missing(cell.second); });
  }
};

// Zero if the cell is no "key: value", as a time or an address is not.
std::size_t key_length(std::string_view cell) {
  const auto colon = cell.find(':');
  if (colon == std::string_view::npos || cell.substr(colon).starts_with("://")) return 0;
  const bool splits_digits =
      colon > 0 && colon + 1 < cell.size() &&
      cell.substr(0, colon + 2).find_first_not_of("0123456789:") == std::string_view::npos;
  return splits_digits ? 0 : colon;
}

// Samples need not list their keys in one order, and may list one twice.
class SampleFields {
 public:
  void add_row(const Lines& lines, const Names& row) {
    const std::string field = lines.text(row[0].substr(field_prefix.size()));
    // Protocols can hold any bytes, and are of no use as labels.
    if (field.find("protocol") != std::string::npos || field.find("contact") != std::string::npos)
      return;
    const bool has_keys =
        field.starts_with("characteristics") && std::any_of(row.begin() + 1, row.end(), key_length);
    for (Index i = 0; i + 1 < std::ssize(row); ++i) {
      const std::string cell = lines.text(row[i + 1]);
      if (!cell.empty()) samples_ = std::max(samples_, i + 1);
      if (const std::size_t length = has_keys ? key_length(cell) : 0; length > 0) {
        store(lines, {std::string(trim(cell.substr(0, length))), false, field.ends_with("_ch2"), 0},
              i, cell.substr(length + 1));
      } else if (!has_keys || !cell.empty()) {
        store(lines, {field, true, false, 0}, i, cell);
      }
    }
  }

  // A plain name goes to the characteristic of the first channel that comes first. Returns the
  // other names that characteristics got or caused.
  Names give_names() {
    std::set<std::string> keys;
    for (const Column& column : columns_) {
      if (!column.is_field && column.has_values()) keys.insert(lower_case(column.key));
    }
    std::erase_if(columns_, [&](const Column& column) {
      return !column.has_values() &&
             (column.occurrence > 1 || keys.contains(lower_case(column.key)));
    });
    Indices order = sequence(std::ssize(columns_));
    std::ranges::stable_sort(order, {}, [&](Index k) {
      return std::tuple(columns_[k].occurrence, columns_[k].is_field,
                        columns_[k].is_second_channel);
    });
    std::set<std::string> first_channel;
    for (const Column& column : columns_) {
      if (!column.is_field && !column.is_second_channel)
        first_channel.insert(lower_case(column.key));
    }
    std::set<std::string> taken;
    Names changed;
    for (const Index k : order) {
      Column& column = columns_[k];
      std::string stem = column.key;
      if (column.is_field && keys.contains(lower_case(stem))) stem.insert(0, "Sample_");
      if (column.is_second_channel && first_channel.contains(lower_case(stem))) stem += "_ch2";
      column.name = stem;
      for (Index n = std::max<Index>(2, column.occurrence); !taken.insert(column.name).second; ++n)
        column.name = fmt::format("{}_{}", stem, n);
      if (column.name != column.key && keys.contains(lower_case(column.key)))
        changed.push_back(column.name);
    }
    return changed;
  }

  std::vector<Annotation> annotations(const Names& samples, const std::string& file) const {
    const auto places = std::make_shared<const Indices>(places_of(samples, file));
    std::vector<Annotation> all;
    for (const Column& column : columns_) {
      all.push_back({column.name, [places, cells = column.cells] {
                       Names values;
                       for (const Index i : *places)
                         values.push_back(cells.contains(i) ? cells.at(i) : "");
                       return values;
                     }});
    }
    return all;
  }

 private:
  void store(const Lines& lines, Column column, Index sample, std::string_view value) {
    const auto kind = std::tuple(lower_case(column.key), column.is_field, column.is_second_channel);
    column.occurrence = ++occurrences_[{kind, sample}];
    const auto [entry, is_new] = position_.try_emplace({kind, column.occurrence}, columns_.size());
    if (is_new) columns_.push_back(std::move(column));
    if (columns_.size() > 10'000)
      lines.refuse("the samples have over 10,000 different characteristics. Check the file.");
    if (!trim(value).empty()) columns_[entry->second].cells.emplace(sample, trim(value));
  }

  // By accession, since the table may have been sorted or cut down in a spreadsheet.
  Indices places_of(const Names& samples, const std::string& file) const {
    std::map<std::string_view, Index> place_of;
    for (const Column& column : columns_) {
      if (!column.is_field || column.key != "geo_accession") continue;
      for (const auto& [place, accession] : column.cells) place_of.emplace(accession, place);
    }
    Indices places;
    for (const std::string& sample : samples) {
      if (place_of.contains(sample)) places.push_back(place_of.at(sample));
    }
    if (places.size() == samples.size() && distinct(places).size() == places.size()) return places;
    if (!place_of.empty() && samples_ != std::ssize(samples)) {
      throw input_error(
          "'{}' describes {} and its table has {}, not named by their accessions. Download it "
          "again.",
          file, counted(samples_, "sample"), samples.size());
    }
    return sequence(std::ssize(samples));
  }

  using Kind = std::tuple<std::string, bool, bool>;

  std::vector<Column> columns_;
  std::map<std::pair<Kind, Index>, Index> occurrences_;     // By sample.
  std::map<std::pair<Kind, Index>, std::size_t> position_;  // By occurrence.
  Index samples_ = 0;
};

}  // namespace

Preamble geo_series_preamble(Lines& lines) {
  SampleFields fields;
  while (true) {
    const auto line = lines.next();
    if (!line) lines.refuse("the file ends without !series_matrix_table_begin. Download it again.");
    const Names row = split_fields(*line, '\t');
    if (!row.empty() && row[0] == "!series_matrix_table_begin") break;
    if (!row.empty() && row[0].starts_with(field_prefix)) fields.add_row(lines, row);
  }
  Preamble preamble{"GEO series matrix", layout_under_next_row(lines, 1)};
  preamble.layout.end_marker = "!series_matrix_table_end";
  if (const Names changed = fields.give_names(); !changed.empty()) {
    preamble.notes.push_back(fmt::format(
        "Some keys occur twice, in both channels, or as one of GEO's own fields. The first "
        "characteristic has the plain name, and the others are {}.",
        list_names(changed)));
  }
  preamble.sample_columns = [fields = std::move(fields), file = lines.file()](
                                const Names& samples) { return fields.annotations(samples, file); };
  return preamble;
}

}  // namespace cosift
