#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace cosift::hdf5 {

/// HDF5's hid_t. Its header stays out of ours, so that no other layer can call it.
using Id = std::int64_t;

/// Shares ownership of an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(Id id);

  // NOLINTNEXTLINE(google-explicit-constructor): handles go straight into HDF5's functions.
  operator Id() const { return id_ ? *id_ : -1; }

 private:
  std::shared_ptr<Id> id_;
};

/// Prepares the library for this thread; harmless to repeat.
void initialise();

/// HDF5's exit handler crashes on a file that failed to close, as on a full disk. Only a program
/// that owns its process may call this, and before all else.
void skip_exit_handler();

/// Whether this build of HDF5 may be called from several threads.
bool is_thread_safe();

/// A name for a file in memory that no other file has, on disk or in memory.
std::string image_name(const std::string& bytes);

/// The most specific text on HDF5's error stack.
std::string last_error();

/// The HDF5 type of float, double, int or std::int64_t.
template <class T>
Id native_type();

}  // namespace cosift::hdf5
