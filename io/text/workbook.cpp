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
#include "io/text/unicode.h"
#include "io/text/zipped_xml.h"

namespace cosift {

namespace {

// Of the XML, and again of the text: a few bytes can repeat a long string, or span a million cells.
constexpr Index most_bytes = 500'000'000;
// Excel's own limits.
constexpr Index most_rows = 1'048'576;
constexpr Index most_columns = 16'384;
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

// Merged cells, whose value is stored in the first alone.
struct Merge {
  Index row;
  Index column;
  Index last_row;
  Index last_column;

  // Of a reference such as A2:B5.
  static Merge of(std::string_view reference) {
    const auto row_in = [](std::string_view cell) {
      return index_in(cell.substr(std::min(cell.find_first_of("0123456789"), cell.size()))) - 1;
    };
    const std::string_view first = reference.substr(0, reference.find(':'));
    const std::string_view last = reference.substr(reference.find(':') + 1);
    return {row_in(first), column_in(first), row_in(last), column_in(last)};
  }

  std::pair<Index, Index> start() const { return {row, column}; }
};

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

// The filled cells of a worksheet, added in reading order.
class Grid {
 public:
  // Says no if the cell is out of order, or beyond Excel's limits.
  bool add(Index row, Index column, std::string_view field) {
    if (rows_.empty() || rows_.back().number < row)
      rows_.push_back({row, column, column - 1, text_.size()});
    Row& last = rows_.back();
    if (last.number != row || column <= last.last || row < 0 || row >= most_rows || column < 0 ||
        column >= most_columns)
      return false;
    if (column > last.first) text_.append(column - last.last, '\t');
    text_ += field;
    last.last = column;
    columns_ = {std::min(columns_.begin, column), std::max(columns_.end, column + 1)};
    return true;
  }

  // 2 for a table, 1 for a list and 0 for nothing.
  int dimensions() const { return rows_.size() > 1 && columns_.size() > 1 ? 2 : !rows_.empty(); }
  Index most_text_bytes() const { return std::ssize(text_) + std::ssize(rows_) * columns_.size(); }

  // With each merged value in all its cells. Titles, footnotes and what is above the header are not
  // spread across, and empty rows stay empty. It stops once it is too large.
  Grid unmerged(std::vector<Merge> merges) const {
    std::ranges::sort(merges, {}, &Merge::start);
    Grid filled;
    std::map<Index, std::pair<Merge, std::string_view>> open;  // By first column.
    bool is_below_header = false;
    for (std::size_t k = 0; k < rows_.size() && filled.most_text_bytes() <= most_bytes; ++k) {
      const Index row = rows_[k].number;
      std::erase_if(open, [&](const auto& entry) { return entry.second.first.last_row < row; });
      const std::vector<std::string_view> fields = fields_of(k);
      const Index stored = std::ssize(fields) - std::ranges::count(fields, std::string_view());
      std::string_view spread;
      Index reach = -1;
      for (Index c = columns_.begin; c < columns_.end && filled.most_text_bytes() <= most_bytes;
           ++c) {
        std::string_view field = fields[c - columns_.begin];
        const auto merge = std::ranges::lower_bound(merges, std::pair(row, c), {}, &Merge::start);
        if (merge != merges.end() && merge->start() == std::pair(row, c)) open[c] = {*merge, field};
        if (const auto above = open.find(c); above != open.end()) {
          spread = above->second.second;
          reach = is_below_header && stored > 1 ? above->second.first.last_column : c;
        }
        if (field.empty() && c <= reach) field = spread;
        if (!field.empty()) filled.add(row, c, field);
      }
      is_below_header = is_below_header || (stored > 1 && stored >= columns_.size() - 1);
    }
    return filled;
  }

  // Empty columns on the left are no part of the table.
  std::string text() const {
    std::string lines;
    lines.reserve(most_text_bytes() + most_rows);
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const Row& row = rows_[k];
      lines.append(row.number - (k > 0 ? rows_[k - 1].number + 1 : 0), '\n');
      lines.append(row.first - columns_.begin, '\t');
      lines += text_of(k);
      lines.append(columns_.end - 1 - row.last, '\t');
      lines += '\n';
    }
    return lines;
  }

 private:
  struct Row {
    Index number;
    Index first;
    Index last;
    std::size_t start;
  };

  std::string_view text_of(std::size_t k) const {
    const std::size_t end = k + 1 < rows_.size() ? rows_[k + 1].start : text_.size();
    return std::string_view(text_).substr(rows_[k].start, end - rows_[k].start);
  }

  // One for each of the grid's columns.
  std::vector<std::string_view> fields_of(std::size_t k) const {
    std::vector<std::string_view> fields(columns_.size());
    std::string_view rest = text_of(k);
    for (Index c = rows_[k].first; c <= rows_[k].last; ++c) {
      const std::string_view field = fields[c - columns_.begin] = rest.substr(0, rest.find('\t'));
      rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    }
    return fields;
  }

  std::vector<Row> rows_;
  std::string text_;
  Range columns_{most_columns, 0};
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
    Index row = most_rows;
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

  Grid grid(const Tab& tab) {
    Grid cells;
    Cell cell;
    std::vector<Merge> merges;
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
        merges.push_back(Merge::of(tag.attribute("ref")));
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
    if (!merges.empty()) cells = cells.unmerged(std::move(merges));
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
  Grid best;
  Names rivals;
  for (const Workbook::Tab& tab : tabs) {
    Grid grid = workbook.grid(tab);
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
