#include <cstdint>
#include <string_view>

#include "io/formats/formats.h"
#include "io/tables/non_genes.h"
#include "tests/fuzz/input.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cosift;
  return test::survives(data, size, [](std::string_view bytes) {
    const test::MemoryFile file(bytes);
    ReadOptions options;
    if (bytes.size() % 2 == 0) options.samples_in = SamplesIn::rows;
    if (bytes.size() % 3 == 0) options.known_samples = {"s1", "s2", "s3"};
    if (bytes.size() % 5 == 0) options.sample_columns = {"label"};
    Source source = open_text_matrix(file.path(), options);
    set_aside_non_genes(source, options);
    source.matrix.read(sequence(source.matrix.rows), sequence(source.matrix.columns), true, {});
    for (const Annotation& column : source.sample_columns) {
      if (std::ssize(column.values()) != source.samples()) std::abort();
    }
    if (std::ssize(source.feature_names.values()) != source.features()) std::abort();
  });
}
