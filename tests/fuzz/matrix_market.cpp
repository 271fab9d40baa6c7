#include <algorithm>
#include <cstdint>
#include <string_view>

#include "io/formats/matrix_market.h"
#include "tests/fuzz/input.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cosift;
  return test::survives(data, size, [](std::string_view bytes) {
    const test::MemoryFile file(bytes);
    // In a folder, the lists of names bound the shape.
    if (std::ranges::max(matrix_market_shape(file.path())) > 10'000) return;
    Names warnings;
    const StoredMatrix matrix = matrix_market(file.path(), {}, warnings);
    const Index half = matrix.columns / 2;
    for (const Range columns : {Range{half, matrix.columns}, Range{0, half}}) {
      for (const bool transposed : {true, false})
        matrix.read(sequence(matrix.rows), sequence(columns), transposed, {});
    }
  });
}
