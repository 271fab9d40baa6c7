#include <cstdint>
#include <optional>
#include <string_view>

#include "io/input/formats.h"
#include "tests/fuzz/input.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cosift;
  return test::survives(data, size, [](std::string_view bytes) {
    const test::MemoryFile file(bytes);
    const Source source = open_text_matrix(
        file.path(),
        {.samples_in = bytes.size() % 2 == 0 ? std::optional(SamplesIn::rows) : std::nullopt});
    source.matrix.read(sequence(source.matrix.rows), sequence(source.matrix.columns), true, {});
    for (const Annotation& column : source.sample_columns) {
      if (std::ssize(column.values()) != source.samples()) std::abort();
    }
  });
}
