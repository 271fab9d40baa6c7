#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/text.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace cosift {

/// The lines of a UTF-8 text file, plain or gzip, with any kind of line end.
class Lines {
 public:
  explicit Lines(std::string file);

  /// Valid until the next call of any member.
  std::optional<std::string_view> next();
  /// The coming lines: `count` of them, or fewer if they are very long.
  Names peek(Index count);

  const std::string& file() const { return file_; }
  /// Of the line that `next` gave last, from 1.
  Index number() const { return number_; }
  double share_read() const;

  /// An input error about that line.
  [[noreturn]] void refuse(std::string_view problem) const;
  /// A field of that line as a name or label. Refuses bytes that are not UTF-8.
  std::string text(std::string_view field) const;

 private:
  bool fill();
  std::optional<std::string_view> line_at(std::size_t offset);

  std::string file_;
  std::shared_ptr<gzFile_s> stream_;
  std::string buffer_;
  std::size_t begin_ = 0;
  Index number_ = 0;
  bool after_return_ = false;
};

}  // namespace cosift
