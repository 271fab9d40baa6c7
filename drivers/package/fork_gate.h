#pragma once

namespace cosift::package {

/// While one lives, a fork in another thread waits. The child would otherwise inherit the locks
/// that this thread holds in HDF5 or BLAS, and nobody there would release them.
class ForkGate {
 public:
  ForkGate();
  ForkGate(const ForkGate&) = delete;
  ForkGate& operator=(const ForkGate&) = delete;
  ~ForkGate();

  /// Call it before the first is made.
  static void install();
};

}  // namespace cosift::package
