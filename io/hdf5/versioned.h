#pragma once

#include <string>
#include <string_view>

#include "engine/base/index.h"
#include "io/hdf5/node.h"
#include "io/hdf5/writer.h"

namespace cosift::hdf5 {

/// A kind of file that cosift writes and reads again.
struct Format {
  std::string name;  ///< "model": the file's `format` attribute is "cosift-model".
  Index version;

  void stamp(const Output& root) const;
  /// Refuses a file of another kind or of a newer version; `mend` ends the first error.
  void require(const Node& root, std::string_view mend) const;
};

}  // namespace cosift::hdf5
