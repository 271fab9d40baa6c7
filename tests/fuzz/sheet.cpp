#include <cstdint>
#include <string_view>

#include "io/input/gene_lists.h"
#include "io/input/sample_sheet.h"
#include "tests/fuzz/input.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cosift;
  return test::survives(data, size, [](std::string_view bytes) {
    const test::MemoryFile file(bytes);
    const Names ids{"s1", "s2", "s3"};
    if (bytes.size() % 3 == 0) {
      read_gene_list(file.path());
      mapped_names(ids, file.path(), "matrix");
      return;
    }
    const SampleSheet sheet(file.path(), "");
    ReadOptions options;
    sheet.inform(options);
    Source source{};
    sheet.join(source, ids, "matrix");
  });
}
