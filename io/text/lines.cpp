#include "io/text/lines.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <utility>

#include "engine/base/error.h"
#include "io/text/foreign_formats.h"
#include "io/text/readable.h"
#include "io/text/unicode.h"

namespace cosift {

namespace {

constexpr unsigned chunk_bytes = 1 << 16;
constexpr std::size_t longest_line = 128'000'000;
constexpr std::size_t most_peeked_bytes = 16'000'000;
// The ratio of a gzip is judged as it is read, so that a huge table in a small file takes no
// memory.
constexpr Index most_unpacked_ratio = 500;
constexpr Index unpacked_bytes_allowed = 10'000'000;

// Counts the fields of a growing line, by each delimiter that it may have.
class FieldCount {
 public:
  bool is_too_large(std::string_view line) {
    if (std::ssize(line) < most_table_columns) return false;
    const std::string_view added = line.substr(seen_);
    for (std::size_t k = 0; k < 3; ++k) delimiters_[k] += std::ranges::count(added, "\t,;"[k]);
    for (std::size_t k = std::max<std::size_t>(seen_, 1); k < line.size(); ++k)
      delimiters_[3] += Index{line[k] == ' '} & Index{line[k - 1] != ' '};
    seen_ = line.size();
    return std::ranges::max(delimiters_) >= most_table_columns;
  }

 private:
  std::array<Index, 4> delimiters_{};
  std::size_t seen_ = 0;
};

// The place of the # in book.xlsx#Name, or the path's end.
std::size_t end_of_file_in(const std::string& path) {
  std::error_code ignored;
  const auto suffix = lower_case(path).find(".xlsx#");
  return suffix == std::string::npos || std::filesystem::exists(path, ignored)
             ? path.size()
             : path.find('#', suffix);
}

}  // namespace

bool is_workbook(const std::string& path) {
  const std::string file = path.substr(0, end_of_file_in(path));
  require_readable(file);
  return file != path || first_bytes(file, 4) == "PK\3\4";
}

TextOrigin TextOrigin::of(const std::string& path, const std::string& worksheet_name) {
  if (!is_workbook(path)) return {path};
  const std::string file = path.substr(0, end_of_file_in(path));
  return {file, std::make_shared<const Worksheet>(read_worksheet(
                    file, file == path ? worksheet_name : path.substr(file.size() + 1)))};
}

Lines::Lines(TextOrigin origin) : origin_(std::move(origin)) {
  if (origin_.worksheet) return;
  stream_.reset(gzopen(file().c_str(), "rbe"), gzclose);
  if (!stream_) throw input_error("cannot open '{}': {}.", file(), std::strerror(errno));
  fill();
  require_text(file(), buffer_);
  if (buffer_.starts_with("\xEF\xBB\xBF")) begin_ = 3;
}

Index Lines::read_chunk(char* out) {
  if (origin_.worksheet) {
    const std::size_t count = origin_.worksheet->text.copy(out, chunk_bytes, worksheet_read_);
    worksheet_read_ += count;
    return static_cast<Index>(count);
  }
  const int count = gzread(stream_.get(), out, chunk_bytes);
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status != Z_OK) {
    throw input_error(
        "'{}' is truncated or damaged near line {}: it cannot be read to its end. Copy or download "
        "it again.",
        file(), number_ + 1 + std::ranges::count(buffer_, '\n'));
  }
  unpacked_ += count;
  if (unpacked_ > unpacked_bytes_allowed &&
      unpacked_ > most_unpacked_ratio * gzoffset(stream_.get())) {
    throw input_error(
        "'{}' unpacks to over {} MB and over {} times its size, the limit for a gzip file. If it "
        "is a table, unpack it with gunzip.",
        file(), unpacked_bytes_allowed / 1'000'000, most_unpacked_ratio);
  }
  return count;
}

// Appends a chunk, with each line end as one line feed.
bool Lines::fill() {
  buffer_.erase(0, std::exchange(begin_, 0));
  const std::size_t old_size = buffer_.size();
  buffer_.resize(old_size + chunk_bytes);
  const Index count = read_chunk(&buffer_[old_size]);
  buffer_.resize(old_size + count);
  if (after_return_ || buffer_.find('\r', old_size) != std::string::npos) {
    std::size_t kept = old_size;
    for (const char c : std::string_view(buffer_).substr(old_size)) {
      if (!std::exchange(after_return_, c == '\r') || c != '\n')
        buffer_[kept++] = c == '\r' ? '\n' : c;
    }
    buffer_.resize(kept);
  }
  return count > 0;
}

std::optional<std::string_view> Lines::line_at(std::size_t offset) {
  FieldCount fields;
  for (std::size_t searched = 0;;) {
    const std::string_view rest =
        std::string_view(buffer_).substr(std::min(begin_ + offset, buffer_.size()));
    const auto end = rest.find('\n', searched);
    if (fields.is_too_large(rest.substr(0, end))) {
      refuse_as_too_wide(
          number_ + 1 + std::ranges::count(std::string_view(buffer_).substr(begin_, offset), '\n'));
    }
    if (end != std::string_view::npos) return rest.substr(0, end);
    searched = rest.size();
    if (searched > longest_line) {
      throw input_error("'{}' has a line of over 128 MB after line {}. Check that it is a table.",
                        file(), number_);
    }
    if (fill()) continue;
    if (searched == 0) return std::nullopt;
    buffer_ += '\n';
    ended_abruptly_ = true;
  }
}

std::optional<std::string_view> Lines::next() {
  const auto line = line_at(0);
  if (!line) return line;
  begin_ += line->size() + 1;
  ++number_;
  return line;
}

Names Lines::peek(Index count) {
  constexpr Index least = 3;
  Names lines;
  for (std::size_t offset = 0;
       std::ssize(lines) < count && (offset < most_peeked_bytes || std::ssize(lines) < least);) {
    const auto line = line_at(offset);
    if (!line) break;
    offset += lines.emplace_back(*line).size() + 1;
  }
  return lines;
}

double Lines::share_read() const {
  if (origin_.worksheet) return real(worksheet_read_) / real(origin_.worksheet->text.size());
  return real(gzoffset(stream_.get())) / real(std::filesystem::file_size(file()));
}

void Lines::refuse(std::string_view problem) const {
  throw input_error("'{}', {} {}: {}", file(), origin_.worksheet ? "row" : "line", number_,
                    problem);
}

void Lines::refuse_as_too_wide(Index line) const {
  throw input_error(
      "'{}', line {}: there are over {} million columns, the limit for a table. Transpose the "
      "table, or save it as .h5ad.",
      file(), line, most_table_columns / 1'000'000);
}

std::string Lines::text(std::string_view field) const {
  std::optional<std::string> valid = composed(trim(field));
  if (!valid || valid->find('\0') != std::string::npos)
    refuse("it has a character that is not UTF-8. Save the file as UTF-8.");
  return std::move(*valid);
}

}  // namespace cosift
