#include "io/text/cell_grid.h"

#include <algorithm>
#include <map>

namespace cosift {

bool CellGrid::add(Index row, Index column, std::string_view field) {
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

CellGrid CellGrid::unmerged(std::vector<Merge> merges, Index most_bytes) const {
  std::ranges::sort(merges, {}, &Merge::start);
  CellGrid filled;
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

std::string CellGrid::text() const {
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

std::string_view CellGrid::text_of(std::size_t k) const {
  const std::size_t end = k + 1 < rows_.size() ? rows_[k + 1].start : text_.size();
  return std::string_view(text_).substr(rows_[k].start, end - rows_[k].start);
}

std::vector<std::string_view> CellGrid::fields_of(std::size_t k) const {
  std::vector<std::string_view> fields(columns_.size());
  std::string_view rest = text_of(k);
  for (Index c = rows_[k].first; c <= rows_[k].last; ++c) {
    const std::string_view field = fields[c - columns_.begin] = rest.substr(0, rest.find('\t'));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  }
  return fields;
}

}  // namespace cosift
