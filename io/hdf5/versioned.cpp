#include "io/hdf5/versioned.h"

#include "engine/base/error.h"
#include "io/version.h"

namespace cosift::hdf5 {

void Format::stamp(const Output& root) const {
  root.attribute("format", "cosift-" + name)
      .attribute("format_version", version)
      .attribute("version", std::string(cosift::version()));
}

void Format::require(const Node& root, std::string_view mend) const {
  const Indices found = root.integer_attributes("format_version");
  if (root.text_attribute("format") != "cosift-" + name || found.size() != 1 || found[0] < 1) {
    throw input_error("{} is not a cosift {}. {}", root.place(), name, mend);
  }
  if (found[0] > version) {
    throw input_error(
        "the {} {} has format version {}, and cosift {} reads up to {}. Use a newer cosift.", name,
        root.place(), found[0], cosift::version(), version);
  }
}

}  // namespace cosift::hdf5
