#include <cstdint>
#include <string_view>

#include "io/gene_sets/gene_sets.h"
#include "tests/fuzz/input.h"

// Input with a form feed is an ontology and then its annotations; any other is a GMT file.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cosift;
  return test::survives(data, size, [](std::string_view bytes) {
    const auto cut = bytes.find('\f');
    const test::MemoryFile first(bytes.substr(0, cut));
    const GeneSets sets =
        cut == std::string_view::npos
            ? read_gmt(first.path())
            : read_annotations(test::MemoryFile(bytes.substr(cut + 1)).path(), first.path());
    sub_ontology_dot(sets.terms, {{std::ssize(sets.members) - 1, "caption"}});
  });
}
