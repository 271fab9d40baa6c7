#include "io/input/source.h"

#include "engine/base/error.h"
#include "io/input/anndata.h"

namespace cosift {

std::unique_ptr<Source> open_source(const std::filesystem::path& file) {
  std::unique_ptr<Source> source = open_anndata(hdf5::Node::open(file));
  if (source->samples() == 0 || source->features() == 0) {
    throw input_error("'{}' has {} and {}. Check how it was filtered before it was saved.",
                      file.string(), counted(source->samples(), "sample"),
                      counted(source->features(), "gene"));
  }
  return source;
}

}  // namespace cosift
