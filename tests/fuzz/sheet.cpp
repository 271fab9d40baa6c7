#include <cstdint>
#include <string_view>

#include "io/cohort/sample_sheet.h"
#include "io/formats/formats.h"
#include "io/formats/open_source.h"
#include "io/names/gene_lists.h"
#include "tests/fuzz/input.h"

// A sheet may be a GEO series or the like. The real function would bring in HDF5.
cosift::Source cosift::open_source(const std::string& file, const ReadOptions& options) {
  return open_text_matrix(file, options);
}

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
    sheet.join(source, ids, {}, "matrix");
  });
}
