#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/base/index.h"

namespace cosift {

/// A scratch file of numbers that has no name, so that nothing is left when the process ends.
class Spool {
 public:
  explicit Spool(std::string folder);

  void append(std::span<const double> values);
  void read(Index first, std::span<double> values);

 private:
  void require(bool succeeded) const;

  std::string folder_;
  std::shared_ptr<std::FILE> file_;
};

}  // namespace cosift
