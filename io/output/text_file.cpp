#include "io/output/text_file.h"

#include <fmt/compile.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "engine/base/error.h"
#include "io/text/spelling.h"

namespace cosift {
namespace {

void require_good(const std::ofstream& stream, const StagedFile& file) {
  if (stream.good()) return;
  throw run_error("cannot write '{}': {}. Free some space or choose another ⟦output⟧.",
                  file.shown_name, std::strerror(errno));
}

}  // namespace

void write_text(const StagedFile& file, std::string_view text) {
  if (file.bytes != nullptr) {
    *file.bytes = text;
    return;
  }
  std::ofstream stream(file.path, std::ios::binary);
  stream << text;
  stream.close();
  require_good(stream, file);
}

std::string tsv_field(std::string_view text) {
  const bool formula = needs_apostrophe(text);
  const bool quoted = text.find_first_of("\t\r\n\"") != std::string_view::npos;
  std::string field = quoted ? "\"" : "";
  if (formula) field += '\'';
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  if (quoted) field += '"';
  return field;
}

TsvWriter::TsvWriter(StagedFile file, const Names& header) : file_(std::move(file)) {
  if (file_.bytes == nullptr) stream_.open(file_.path, std::ios::binary);
  Table* const table = std::exchange(file_.table, nullptr);  // The header is no row of it.
  for (const std::string& name : header) add(name);
  end_row();
  file_.table = table;
  if (table != nullptr) *table = Table(header);
}

TsvWriter& TsvWriter::add(std::string_view text) {
  if (file_.table != nullptr) cells_.emplace_back(std::string(text));
  return append(tsv_field(text));
}

TsvWriter& TsvWriter::add(Index number) {
  if (file_.table != nullptr) cells_.emplace_back(real(number));
  return append(std::to_string(number));
}

TsvWriter& TsvWriter::add(double number) {
  if (file_.table != nullptr) cells_.emplace_back(number);
  std::array<char, 32> digits{};
  char* end = digits.data();
  // Counts are written the same either way, but faster as such.
  if (std::abs(number) < 1e9 && number == static_cast<int>(number)) {
    end = fmt::format_to(end, FMT_COMPILE("{}"), static_cast<int>(number));
  } else if (!std::isnan(number)) {
    end = fmt::format_to(end, FMT_COMPILE("{}"), number);
  }
  return append({digits.data(), end});
}

TsvWriter& TsvWriter::append(std::string_view field) {
  if (!std::exchange(row_is_empty_, false)) row_ += '\t';
  row_ += field;
  return *this;
}

void TsvWriter::end_row() {
  row_ += '\n';
  if (file_.table != nullptr) file_.table->add_row(std::exchange(cells_, {}));
  file_.bytes != nullptr ? void(*file_.bytes += row_) : void(stream_ << row_);
  row_.clear();
  row_is_empty_ = true;
  require_good(stream_, file_);
}

void TsvWriter::finish() {
  if (stream_.is_open()) stream_.close();
  require_good(stream_, file_);
}

}  // namespace cosift
