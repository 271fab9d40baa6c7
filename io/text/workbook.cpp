#include "io/text/workbook.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "io/text/cell_format.h"
#include "io/text/cell_grid.h"
#include "io/text/unicode.h"
#include "io/text/zipped_xml.h"

namespace cosift {

namespace {

// Of the XML, and again of the text: a few bytes can repeat a long string, or span a million cells.
constexpr Index most_bytes = 500'000'000;
// Excel's own limit.
constexpr std::size_t most_styles = 65'536;

// Negative if the text is no index.
Index index_in(std::string_view text) {
  Index value = -1;
  const char* const stop = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  return stop == text.data() + text.size() ? value : -1;
}

// Of a reference such as AB12, from 0.
Index column_in(std::string_view reference) {
  Index number = 0;
  for (const char c : reference.substr(0, 4)) {
    if (c >= 'A' && c <= 'Z') number = 26 * number + (c - 'A' + 1);
  }
  return number - 1;
}

// Of a reference such as A2:B5.
CellGrid::Merge merge_in(std::string_view reference) {
  const auto row_in = [](std::string_view cell) {
    return index_in(cell.substr(std::min(cell.find_first_of("0123456789"), cell.size()))) - 1;
  };
  const std::string_view first = reference.substr(0, reference.find(':'));
  const std::string_view last = reference.substr(reference.find(':') + 1);
  return {row_in(first), column_in(first), row_in(last), column_in(last)};
}

std::string as_field(std::string text) {
  if (text.find("_x") != std::string::npos) text = without_workbook_escapes(text);
  std::erase(text, '\r');
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  if (text.find('"') == std::string::npos) return std::string(trim(text));
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// The text of a string's runs, without the guides to pronunciation among them.
struct RichText {
  std::string text;
  bool in_guide = false;

  void open(const XmlTag& tag) { in_guide = in_guide || tag.name == "rPh"; }
  void close(std::string_view name, const std::string& content) {
    if (name == "t" && !in_guide) text += content;
    if (name == "rPh") in_guide = false;
  }
};

struct Cell {
  Index row = -1;
  Index column = -1;
  std::string type = {};
  Index style = -1;
  RichText content = {};
  bool has_formula = false;
  bool has_result = false;
};

// A program that cannot calculate stores 0 for each formula, and asks for the workbook to be
// calculated when it is opened. Some ask that and store true results, of which a few may be 0.
class FormulaResults {
 public:
  void add(const Cell& cell) {
    const std::string& result = cell.content.text;
    for (Line* line : {&rows_[cell.row], &columns_[cell.column]}) {
      line->row = std::min(line->row, cell.row);
      line->has_value = line->has_value || (!result.empty() && parse_number(result) != 0.0);
    }
  }

  // The first row of a whole column of formulas without a value, or of a row if they run across.
  std::optional<Index> uncalculated_row() const {
    for (const auto& [place, line] : rows_.size() >= columns_.size() ? columns_ : rows_) {
      if (!line.has_value) return line.row;
    }
    return std::nullopt;
  }

 private:
  struct Line {
    Index row = CellGrid::most_rows;
    bool has_value = false;
  };

  std::map<Index, Line> rows_;
  std::map<Index, Line> columns_;
};

bool is_set(std::string_view attribute) {
  return attribute == "1" || attribute == "true";
}

class Workbook {
 public:
  struct Tab {
    std::string name;
    std::string part;
    bool is_visible;
  };

  explicit Workbook(const std::string& file) : file_(file), archive_(file, most_bytes) {
    if (!archive_.has("xl/workbook.xml")) {
      throw input_error(
          "'{}' is a zip archive, and not an .xlsx workbook. Unpack it; if it is a spreadsheet of "
          "another kind, save it as .xlsx or CSV UTF-8.",
          file);
    }
    read_tabs(read_related_parts());
  }

  const std::vector<Tab>& tabs() const { return tabs_; }

  CellGrid grid(const Tab& tab) {
    CellGrid cells;
    Cell cell;
    std::vector<CellGrid::Merge> merges;
    FormulaResults formulas;
    const auto open = [&](const XmlTag& tag) {
      cell.content.open(tag);
      const std::string_view place = tag.attribute("r");
      if (tag.name == "row") {
        cell = {place.empty() ? cell.row + 1 : std::clamp<Index>(index_in(place), 0, 1e9) - 1};
      } else if (tag.name == "c") {
        cell = {cell.row, place.empty() ? cell.column + 1 : column_in(place),
                std::string(tag.attribute("t")), index_in(tag.attribute("s"))};
      } else if (tag.name == "mergeCell") {
        merges.push_back(merge_in(tag.attribute("ref")));
      }
    };
    const auto close = [&](std::string_view name, const std::string& text) {
      cell.content.close(name, text);
      if (name == "v") cell.content.text = text;
      if (name == "v" || name == "is") cell.has_result = true;
      if (name == "f") cell.has_formula = true;
      if (name != "c") return;
      const std::string field = field_of(cell, tab);
      if (!field.empty() && !cells.add(cell.row, cell.column, field))
        archive_.refuse_damaged("a cell is out of place");
      if (cells.most_text_bytes() > most_bytes) archive_.refuse_too_large();
      if (cell.has_formula && awaits_calculation_) formulas.add(cell);
    };
    archive_.parse(tab.part, {open, close});
    if (const auto row = formulas.uncalculated_row()) refuse_formula(tab, *row);
    if (!merges.empty()) cells = cells.unmerged(std::move(merges), most_bytes);
    if (cells.most_text_bytes() > most_bytes) archive_.refuse_too_large();
    return cells;
  }

 private:
  // Reads the strings and the styles, and gives the worksheets' parts by their IDs.
  std::map<std::string, std::string> read_related_parts() {
    std::map<std::string, std::string> worksheets;
    std::string strings;
    std::string styles;
    const auto open = [&](const XmlTag& tag) {
      const std::string_view type = tag.attribute("Type");
      const std::string part = (std::filesystem::path("/xl") / tag.attribute("Target"))
                                   .lexically_normal()
                                   .relative_path();
      if (type.ends_with("/worksheet")) worksheets.emplace(tag.attribute("Id"), part);
      if (type.ends_with("/sharedStrings")) strings = part;
      if (type.ends_with("/styles")) styles = part;
    };
    archive_.parse("xl/_rels/workbook.xml.rels", {open});
    if (archive_.has(strings)) read_strings(strings);
    if (archive_.has(styles)) read_styles(styles);
    return worksheets;
  }

  void read_tabs(std::map<std::string, std::string> parts) {
    const auto open = [&](const XmlTag& tag) {
      if (tag.name == "workbookPr" && !tag.attribute("date1904").empty())
        counts_from_1904_ = is_set(tag.attribute("date1904"));
      if (tag.name == "calcPr") awaits_calculation_ = is_set(tag.attribute("fullCalcOnLoad"));
      if (tag.name != "sheet") return;
      if (auto part = parts.extract(std::string(tag.attribute("id")))) {
        tabs_.push_back({without_workbook_escapes(tag.attribute("name")), part.mapped(),
                         tag.attribute("state").empty() || tag.attribute("state") == "visible"});
      }
    };
    archive_.parse("xl/workbook.xml", {open});
  }

  void read_strings(const std::string& part) {
    RichText item;
    const auto close = [&](std::string_view name, const std::string& text) {
      item.close(name, text);
      if (name != "si") return;
      strings_ += as_field(std::exchange(item.text, {}));
      if (std::ssize(strings_) > most_bytes) archive_.refuse_too_large();
      string_bounds_.push_back(static_cast<std::uint32_t>(strings_.size()));
    };
    archive_.parse(part, {[&](const XmlTag& tag) { item.open(tag); }, close});
  }

  void read_styles(const std::string& part) {
    std::map<Index, CellFormat> custom;
    bool of_cells = false;
    const auto open = [&](const XmlTag& tag) {
      const Index id = index_in(tag.attribute("numFmtId"));
      if (tag.name == "numFmt" && custom.size() < most_styles)
        custom.emplace(id, CellFormat::of_code(tag.attribute("formatCode")));
      if (tag.name.ends_with("Xfs")) of_cells = tag.name == "cellXfs";
      if (tag.name == "xf" && of_cells && styles_.size() < most_styles)
        styles_.push_back(custom.contains(id) ? custom.at(id) : CellFormat::built_in(id));
    };
    archive_.parse(part, {open});
  }

  [[noreturn]] void refuse_formula(const Tab& tab, Index row) const {
    throw input_error(
        "'{}', worksheet '{}', row {}: a formula was never calculated, so its result is not "
        "stored. Open the workbook in a spreadsheet program, recalculate it, and save it.",
        file_, tab.name, row + 1);
  }

  std::string field_of(const Cell& cell, const Tab& tab) const {
    const std::string& value = cell.content.text;
    if (value.empty() && cell.has_formula && !(cell.type == "str" && cell.has_result))
      refuse_formula(tab, cell.row);
    if (value.empty()) return "";
    if (cell.type == "b") return value == "0" || value == "false" ? "FALSE" : "TRUE";
    if (cell.type == "d") return as_field(value.substr(0, value.find('T')));
    if (cell.type == "s") {
      const Index k = index_in(value);
      if (k < 0 || k >= std::ssize(string_bounds_) - 1)
        archive_.refuse_damaged("a cell's text is absent");
      return strings_.substr(string_bounds_[k], string_bounds_[k + 1] - string_bounds_[k]);
    }
    const auto number = cell.type.empty() || cell.type == "n" ? parse_number(value) : std::nullopt;
    if (!number) return as_field(value);
    const bool has_style = cell.style >= 0 && cell.style < std::ssize(styles_);
    return (has_style ? styles_[cell.style] : CellFormat()).text(*number, counts_from_1904_);
  }

  std::string file_;
  ZippedXml archive_;
  std::vector<Tab> tabs_;
  std::string strings_;
  std::vector<std::uint32_t> string_bounds_{0};
  std::vector<CellFormat> styles_;
  bool counts_from_1904_ = false;
  bool awaits_calculation_ = false;
};

}  // namespace

Worksheet read_worksheet(const std::string& file, const std::string& name) {
  Workbook workbook(file);
  std::vector<Workbook::Tab> tabs = workbook.tabs();
  if (name.empty()) {
    std::erase_if(tabs, [](const Workbook::Tab& tab) { return !tab.is_visible; });
  } else {
    tabs = {tabs[require_name(names_of(tabs), name, "worksheet", file)]};
  }
  CellGrid best;
  Names rivals;
  for (const Workbook::Tab& tab : tabs) {
    CellGrid grid = workbook.grid(tab);
    if (grid.dimensions() < std::max(best.dimensions(), 1)) continue;
    if (grid.dimensions() > best.dimensions()) rivals.clear();
    rivals.push_back(tab.name);
    best = std::move(grid);
    if (rivals.size() > 1 && best.dimensions() == 2) break;
  }
  if (rivals.empty()) {
    throw input_error("'{}' has no values in {}. Check that it is the right file.", file,
                      name.empty() ? "any visible worksheet" : "the worksheet '" + name + "'");
  }
  if (rivals.size() > 1) {
    throw input_error(
        "'{0}' has several worksheets: {1}. Choose one by naming the file '{0}#{2}', or the "
        "expression values with ⟦matrix⟧.",
        file, list_names(names_of(tabs)), rivals[0]);
  }
  return {rivals[0], best.text()};
}

}  // namespace cosift
