#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/text.h"
#include "io/hdf5/handle.h"

namespace cosift::hdf5 {

/// A group or dataset that is being written. Failures are run errors that name the file.
class Output {
 public:
  Output group(const std::string& name) const;

  /// An array to fill in with write_rows.
  template <class T>
  Output create(const std::string& name, const Indices& shape) const {
    return create_dataset(name, native_type<T>(), shape);
  }

  /// A list that write_rows lengthens.
  template <class T>
  Output create_growing(const std::string& name) const {
    return create_growing(name, native_type<T>());
  }
  /// Writes whole entries of the first dimension, from `first` on.
  template <class T>
  void write_rows(Index first, std::span<const T> values) const {
    write_slab(first, native_type<T>(), values.data(), std::ssize(values));
  }

  template <class T>
  Output array(const std::string& name, const std::vector<T>& values) const {
    Output dataset = create<T>(name, {std::ssize(values)});
    dataset.write_rows(0, std::span(values));
    return dataset;
  }

  Output array(const std::string& name, const Names& texts) const;
  /// The same, but short texts are padded to one length, which is many times faster to write.
  Output compact_array(const std::string& name, const Names& texts) const;

  const Output& attribute(const std::string& name, const std::string& text) const;
  const Output& attribute(const std::string& name, const Names& texts) const;
  const Output& attribute(const std::string& name, Index value) const;
  const Output& attribute(const std::string& name, const Indices& values) const;
  /// A boolean as h5py stores it.
  const Output& flag(const std::string& name, bool value) const;

 private:
  friend class Writer;
  Output(Handle handle, std::string shown_name)
      : handle_(std::move(handle)), shown_name_(std::move(shown_name)) {}

  Output create_dataset(const std::string& name, Id type, const Indices& shape) const;
  Output create_growing(const std::string& name, Id type) const;
  void write_slab(Index first, Id type, const void* values, Index count) const;
  const Output& write_attribute(const std::string& name, Id type, const Indices& shape,
                                const void* values) const;
  Id checked(Id result) const;

  Handle handle_;
  std::string shown_name_;
};

/// A new HDF5 file. The same calls give the same bytes.
class Writer {
 public:
  /// Messages call the file `shown_name`. With an `image`, its bytes go there and not to disk.
  Writer(const std::filesystem::path& file, const std::string& shown_name,
         std::string* image = nullptr);

  const Output& root() const { return root_; }

  /// Makes sure that everything reached the file.
  void finish() const;

 private:
  Output root_;
  std::string* image_;
};

}  // namespace cosift::hdf5
