#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/text.h"
#include "io/text/workbook.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace cosift {

/// Of any table. A field takes tens of bytes in memory, and may take one in the file.
inline constexpr Index most_table_columns = 3'000'000;

/// Where some lines come from, so that they can be read again.
struct TextOrigin {
  std::string file;
  std::shared_ptr<const Worksheet> worksheet = {};  ///< If the file is a workbook.

  /// A worksheet is chosen by `worksheet_name`, or by a path such as book.xlsx#Name.
  static TextOrigin of(const std::string& path, const std::string& worksheet_name = {});
};

/// Whether a path leads to a zip archive, as an .xlsx file is, or to a worksheet in one. Refuses
/// one that cannot be read.
bool is_workbook(const std::string& path);

/// The lines of a UTF-8 text file, plain or gzip, with any kind of line end; or a worksheet's rows.
class Lines {
 public:
  explicit Lines(const std::string& path) : Lines(TextOrigin::of(path)) {}
  explicit Lines(TextOrigin origin);

  /// Valid until the next call of any member.
  std::optional<std::string_view> next();
  /// The coming lines: `count` of them, or fewer if they are very long.
  Names peek(Index count);

  const TextOrigin& origin() const { return origin_; }
  const std::string& file() const { return origin_.file; }
  /// Of the line that `next` gave last, from 1.
  Index number() const { return number_; }
  double share_read() const;
  /// Whether the last line has been read, and had no line end.
  bool ended_abruptly() const { return ended_abruptly_; }

  /// An input error about that line.
  [[noreturn]] void refuse(std::string_view problem) const;
  /// For a row that has over `most_table_columns`, and begins on the given line.
  [[noreturn]] void refuse_as_too_wide(Index line) const;
  /// A field of that line as a name or label. Refuses bytes that are not UTF-8.
  std::string text(std::string_view field) const;

 private:
  Index read_chunk(char* out);
  bool fill();
  std::optional<std::string_view> line_at(std::size_t offset);

  TextOrigin origin_;
  std::shared_ptr<gzFile_s> stream_;
  std::size_t worksheet_read_ = 0;
  Index unpacked_ = 0;
  std::string buffer_;
  std::size_t begin_ = 0;
  Index number_ = 0;
  bool after_return_ = false;
  bool ended_abruptly_ = false;
};

}  // namespace cosift
