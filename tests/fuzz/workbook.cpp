#include <unistd.h>
#include <zip.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "io/text/workbook.h"
#include "tests/fuzz/input.h"

namespace {

// Checksums would stop nearly every change to a real archive.
void write_workbook(const std::string& file, std::string_view parts) {
  zip_t* const archive = zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const char* name : {"xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/strings.xml",
                           "xl/styles.xml", "xl/sheet.xml"}) {
    const std::string_view part = parts.substr(0, parts.find('\f'));
    parts.remove_prefix(std::min(parts.size(), part.size() + 1));
    const zip_int64_t entry =
        zip_file_add(archive, name, zip_source_buffer(archive, part.data(), part.size(), 0), 0);
    zip_set_file_compression(archive, entry, ZIP_CM_STORE, 0);
  }
  if (zip_close(archive) != 0) std::abort();
}

}  // namespace

// The input is a workbook's five parts, with form feeds between.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cosift;
  const std::string file =
      std::filesystem::temp_directory_path() / fmt::format("cosift-fuzz-{}.xlsx", getpid());
  test::survives(data, size, [&](std::string_view bytes) {
    write_workbook(file, bytes);
    read_worksheet(file, "");
  });
  std::filesystem::remove(file);
  return 0;
}
