#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "engine/base/error.h"
#include "io/formats/preamble.h"

namespace cosift {

namespace {

// A DataSet's annotations: for each column, the value of each sample that has one.
class Descriptions {
 public:
  // A line is "^ENTITY = name", "!attribute = value" or "#COLUMN = description".
  void add(const Lines& lines, std::string_view label, std::string_view value) {
    const std::string lower = lower_case(label);
    if (lower.starts_with('^')) end_subset(lines);
    if (lower == "!subset_type") type_ = lines.text(value);
    if (lower == "!subset_description") description_ = lines.text(value);
    if (lower == "!subset_sample_id") {
      std::ranges::move(split(lines.text(value), ','), std::back_inserter(members_));
    }
    if (lower.starts_with("#gsm")) describe_sample(lines, std::string(label.substr(1)), value);
  }

  void end_subset(const Lines& lines) {
    constexpr std::size_t longest = 10'000;
    if (!members_.empty() && (type_.empty() || description_.empty()))
      lines.refuse("the subset above lacks its type or its description. Download the file again.");
    for (const std::string& sample : distinct(std::exchange(members_, {}))) {
      std::string& cell = columns_[type_][sample];
      cell += (cell.empty() ? "" : "; ") + description_;
      if (cell.size() > longest || columns_.size() > longest)
        lines.refuse("the subsets have over 10,000 types, or characters a sample. Check the file.");
    }
    type_.clear();
    description_.clear();
  }

  std::vector<Annotation> operator()(const Names& samples) const {
    const auto shared = std::make_shared<const Names>(samples);
    std::vector<Annotation> all;
    for (const auto& [name, of_sample] : columns_) {
      all.push_back({name, [shared, cells = of_sample] {
                       Names values;
                       for (const std::string& sample : *shared)
                         values.push_back(cells.contains(sample) ? cells.at(sample) : "");
                       return values;
                     }});
    }
    return all;
  }

 private:
  // "Value for GSM1: the title; src: the source".
  void describe_sample(const Lines& lines, const std::string& sample, std::string_view text) {
    constexpr std::string_view source_mark = "; src:";
    if (text.starts_with("Value for ")) text.remove_prefix(text.find(':') + 1);
    const auto mark = text.find(source_mark);
    columns_["title"][sample] = lines.text(text.substr(0, mark));
    if (mark != std::string_view::npos)
      columns_["source"][sample] = lines.text(text.substr(mark + source_mark.size()));
  }

  std::map<std::string, std::map<std::string, std::string>> columns_;
  std::string type_;
  std::string description_;
  Names members_;
};

}  // namespace

Preamble geo_soft_preamble(Lines& lines) {
  Descriptions descriptions;
  while (true) {
    const auto line = lines.next();
    if (!line) lines.refuse("the file ends without !dataset_table_begin. Download it again.");
    const auto equals = std::min(line->find('='), line->size());
    const std::string_view label = trim(line->substr(0, equals));
    const std::string lower = lower_case(label);
    if (lower == "!dataset_table_begin") break;
    if (lower == "^series" || lower == "^platform" || lower == "^sample") {
      throw input_error(
          "'{}' is the SOFT file of a GEO {}, and only that of a DataSet (GDS) holds a matrix. "
          "Download the series matrix, GSE…_series_matrix.txt.gz.",
          lines.file(), lower.substr(1));
    }
    descriptions.add(lines, label, trim(line->substr(std::min(equals + 1, line->size()))));
  }
  descriptions.end_subset(lines);
  Preamble preamble{"GEO DataSet", layout_under_next_row(lines, 1)};
  TableLayout& layout = preamble.layout;
  layout.end_marker = "!dataset_table_end";
  // The full form has the platform's annotations after the samples, some of them numbers.
  for (std::size_t c = 1; c < layout.is_text.size(); ++c)
    layout.is_text[c] = !layout.head.header[c].starts_with("GSM");
  preamble.sample_columns = std::move(descriptions);
  return preamble;
}

}  // namespace cosift
