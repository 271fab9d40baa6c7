#include "io/text/lines.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "engine/base/error.h"
#include "io/input/readable.h"
#include "io/text/unicode.h"

namespace cosift {

namespace {

constexpr unsigned chunk_bytes = 1 << 16;
constexpr std::size_t longest_line = 128'000'000;
constexpr std::size_t most_peeked_bytes = 16'000'000;

}  // namespace

Lines::Lines(std::string file) : file_(std::move(file)) {
  require_readable(file_);
  stream_.reset(gzopen(file_.c_str(), "rbe"), gzclose);
  if (!stream_) throw input_error("cannot open '{}': {}.", file_, std::strerror(errno));
  fill();
  if (buffer_.starts_with("PK\3\4") || buffer_.starts_with("\xD0\xCF\x11\xE0")) {
    throw input_error(
        "'{}' is a spreadsheet or a zip archive. Save the table as CSV UTF-8, or unpack it.",
        file_);
  }
  if (buffer_.find('\0') != std::string::npos) {
    throw input_error(
        "'{}' is neither an HDF5 file nor UTF-8 text. If it is a table in UTF-16, save it as "
        "UTF-8.",
        file_);
  }
  if (buffer_.starts_with("\xEF\xBB\xBF")) begin_ = 3;
}

// Appends a chunk, with each line end as one line feed.
bool Lines::fill() {
  buffer_.erase(0, std::exchange(begin_, 0));
  const std::size_t old_size = buffer_.size();
  buffer_.resize(old_size + chunk_bytes);
  const int count = gzread(stream_.get(), &buffer_[old_size], chunk_bytes);
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status != Z_OK) {
    throw input_error(
        "'{}' is truncated or damaged near line {}: it cannot be read to its end. Copy or download "
        "it again.",
        file_, number_ + 1 + std::ranges::count(buffer_, '\n'));
  }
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
  for (std::size_t searched = 0;;) {
    const std::string_view rest =
        std::string_view(buffer_).substr(std::min(begin_ + offset, buffer_.size()));
    if (const auto end = rest.find('\n', searched); end != std::string_view::npos)
      return rest.substr(0, end);
    searched = rest.size();
    if (searched > longest_line) {
      throw input_error("'{}' has a line of over 128 MB after line {}. Check that it is a table.",
                        file_, number_);
    }
    if (fill()) continue;
    if (searched == 0) return std::nullopt;
    buffer_ += '\n';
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
  return real(gzoffset(stream_.get())) / real(std::filesystem::file_size(file_));
}

void Lines::refuse(std::string_view problem) const {
  throw input_error("'{}', line {}: {}", file_, number_, problem);
}

std::string Lines::text(std::string_view field) const {
  std::optional<std::string> valid = composed(trim(field));
  if (!valid || valid->find('\0') != std::string::npos)
    refuse("it has a character that is not UTF-8. Save the file as UTF-8.");
  return std::move(*valid);
}

}  // namespace cosift
