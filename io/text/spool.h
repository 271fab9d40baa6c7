#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "engine/base/index.h"

namespace cosift {

/// A scratch file that has no name, so that nothing is left however the process ends.
class Spool {
 public:
  explicit Spool(std::string folder);

  void append(std::span<const std::byte> bytes);
  void read(Index first, std::span<double> values);
  /// All that was appended, as memory that can be written too. It may outlive the Spool.
  std::shared_ptr<std::byte> map();

 private:
  void require(bool succeeded) const;

  std::string folder_;
  std::shared_ptr<std::FILE> file_;
};

}  // namespace cosift
