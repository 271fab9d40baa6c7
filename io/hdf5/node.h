#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/text.h"
#include "io/hdf5/handle.h"

namespace cosift::hdf5 {

enum class ValueKind : std::uint8_t { integer, real, text, enumeration, other };

/// A group or dataset of a file that is open for reading. Failures are input errors that name the
/// file and the place.
class Node {
 public:
  static bool is_hdf5(const std::filesystem::path& file);
  /// The root group.
  static Node open(const std::filesystem::path& file);
  /// The same for a file's bytes. Messages call it `name`.
  static Node open_image(const std::string& bytes, const std::string& name);

  /// "'file' at /obs/label", for messages.
  std::string place() const;
  const std::string& file() const { return file_; }

  bool is_group() const;
  bool has(const std::string& path) const;
  Node child(const std::string& path) const;
  Names children() const;

  bool has_attribute(const std::string& name) const;
  /// The attribute's strings; none if it is absent or not text.
  Names text_attributes(const std::string& name) const;
  /// The first of those, or an empty string.
  std::string text_attribute(const std::string& name) const;
  /// The attribute's numbers; none if it is absent or not numeric.
  Indices integer_attributes(const std::string& name) const;

  Indices shape() const;
  Index size() const;
  /// The same, but refuses a size that the stored bytes cannot hold.
  Index checked_size() const;
  ValueKind kind() const;
  Index value_bytes() const;
  /// Empty unless the dataset is chunked.
  Indices chunk_shape() const;

  /// All values, whatever their type, as text. Enumerations give their names and NaN gives "".
  Names texts() const;

  template <class T>
  std::vector<T> numbers() const {
    std::vector<T> values(checked_size());
    if (!values.empty()) read_all(native_type<T>(), values.data());
    return values;
  }

  /// Reads a box, one range a dimension, in row-major order.
  template <class T>
  void read(const std::vector<Range>& box, T* out) const {
    read_box(box, native_type<T>(), out);
  }

 private:
  Node(Handle handle, std::string file, std::string path)
      : handle_(std::move(handle)), file_(std::move(file)), path_(std::move(path)) {}

  static Node root_of(const std::string& path, const Handle& access, const std::string& name);
  bool read_directly(const std::vector<Range>& box, Id type, void* out) const;
  void read_selection(Id type, Id in_memory, Id in_file, void* out) const;
  void read_all(Id type, void* out) const;
  void read_box(const std::vector<Range>& box, Id type, void* out) const;
  [[noreturn]] void refuse_read() const;

  Handle handle_;
  std::string file_;
  std::string path_;
};

}  // namespace cosift::hdf5
