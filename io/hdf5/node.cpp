#include "io/hdf5/node.h"

#include <fmt/format.h>
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>

#include "engine/base/error.h"
#include "io/text/readable.h"

namespace cosift::hdf5 {
namespace {

// Reads values as a type, and says if it succeeded.
using Read = std::function<bool(hid_t type, void* out)>;

// h5py replaces HDF5's conversion of enumerations with one that waits for Python's lock, while a
// thread with that lock may be waiting for HDF5's. So they are converted as plain integers.
bool read_converted(hid_t stored_type, hid_t type, Index count, void* out, const Read& read) {
  if (H5Tget_class(stored_type) != H5T_ENUM) return read(type, out);
  const std::size_t width = H5Tget_size(type);
  std::vector<char> block(count * std::max(width, H5Tget_size(stored_type)));
  if (!read(stored_type, block.data()) || H5Tconvert(Handle(H5Tget_super(stored_type)), type, count,
                                                     block.data(), nullptr, H5P_DEFAULT) < 0)
    return false;
  std::memcpy(out, block.data(), count * width);
  return true;
}

// Reads `count` strings of fixed or variable length.
std::optional<Names> read_strings(hid_t stored_type, Index count, const Read& read) {
  const Handle type(H5Tcopy(stored_type));
  Names texts;
  texts.reserve(count);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (!read(type, static_cast<void*>(pointers.data()))) return std::nullopt;
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type);
  H5Tset_strpad(type,
                H5Tget_strpad(type) == H5T_STR_SPACEPAD ? H5T_STR_NULLPAD : H5Tget_strpad(type));
  std::vector<char> block(count * width);
  if (!read(type, block.data())) return std::nullopt;
  for (Index i = 0; i < count; ++i) {
    texts.emplace_back(&block[i * width], strnlen(&block[i * width], width));
  }
  return texts;
}

std::map<Index, std::string> member_names(hid_t enumeration) {
  std::map<Index, std::string> names;
  const Handle base(H5Tget_super(enumeration));
  for (int member = 0; member < H5Tget_nmembers(enumeration); ++member) {
    std::array<Index, 2> value{};
    H5Tget_member_value(enumeration, member, value.data());
    H5Tconvert(base, H5T_NATIVE_INT64, 1, value.data(), nullptr, H5P_DEFAULT);
    char* name = H5Tget_member_name(enumeration, member);
    names[value[0]] = name;
    H5free_memory(name);
  }
  return names;
}

// HDF5 has no code for this cause, only words such as "bad version number for layout message".
void refuse_if_newer(const std::string& place, const std::string& cause) {
  if (cause.find("version number") == std::string::npos) return;
  throw input_error(
      "{} seems to be written by a newer HDF5 library than cosift's {}.{}.{} ({}). Copy it with "
      "that library's 'h5repack OLD NEW', or save it with libver='earliest'.",
      place, H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE, cause);
}

template <class T>
Names as_text(const std::vector<T>& values) {
  Names texts;
  texts.reserve(values.size());
  for (const T value : values)
    texts.push_back(std::isnan(value) ? "" : fmt::format("{}", value + 0));
  return texts;
}

}  // namespace

bool Node::is_hdf5(const std::filesystem::path& file) {
  initialise();
  return H5Fis_hdf5(file.c_str()) > 0;
}

Node Node::open(const std::filesystem::path& file) {
  require_readable(file);
  if (!is_hdf5(file)) {
    throw input_error(
        "'{}' is not an HDF5 file. Check the path, and that the file was copied whole.",
        file.string());
  }
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Reading needs no lock, and many cluster file systems have none.
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  return root_of(file, access, file);
}

Node Node::open_image(const std::string& bytes, const std::string& name) {
  initialise();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, bytes.size(), /*backing_store=*/false);
  H5Pset_file_image(access, const_cast<char*>(bytes.data()), bytes.size());
  return root_of(image_name(bytes), access, name);
}

Node Node::root_of(const std::string& path, const Handle& access, const std::string& name) {
  Handle opened(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  // A file that h5py has open in this process must be opened as it did.
  if (opened < 0 && last_error().find("locking") != std::string::npos)
    opened = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Handle root(opened < 0 ? H5I_INVALID_HID : H5Gopen2(opened, "/", H5P_DEFAULT));
  if (root < 0) {
    const std::string cause = last_error();
    refuse_if_newer(fmt::format("'{}'", name), cause);
    throw input_error("'{}' is truncated or damaged ({}). Copy or write it again.", name, cause);
  }
  return {root, name, ""};
}

std::string Node::place() const {
  return path_.empty() ? fmt::format("'{}'", file_) : fmt::format("'{}' at {}", file_, path_);
}

bool Node::is_group() const {
  return H5Iget_type(handle_) == H5I_GROUP;
}

bool Node::has(const std::string& path) const {
  return is_group() && !path.empty() && H5Lexists(handle_, path.c_str(), H5P_DEFAULT) > 0;
}

Node Node::child(const std::string& path) const {
  if (!has(path)) {
    throw input_error("{} has no '{}'. The file is incomplete: write it again.", place(), path);
  }
  Node node(Handle(H5Oopen(handle_, path.c_str(), H5P_DEFAULT)), file_,
            path.starts_with('/') ? path : path_ + "/" + path);
  if (node.handle_ < 0) node.refuse_read();
  return node;
}

Names Node::children() const {
  Names names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* out) {
    static_cast<Names*>(out)->emplace_back(name);
    return herr_t{0};
  };
  if (is_group() && H5Literate(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names) < 0) {
    refuse_read();
  }
  return names;
}

bool Node::has_attribute(const std::string& name) const {
  const htri_t exists = H5Aexists(handle_, name.c_str());
  if (exists < 0) refuse_read();
  return exists > 0;
}

Names Node::text_attributes(const std::string& name) const {
  if (!has_attribute(name)) return {};
  const Handle attribute(H5Aopen(handle_, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  const Index count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)));
  if (H5Tget_class(type) != H5T_STRING || count <= 0) return {};
  auto texts = read_strings(type, count,
                            [&](hid_t as, void* out) { return H5Aread(attribute, as, out) >= 0; });
  if (!texts) refuse_read();
  return std::move(*texts);
}

std::string Node::text_attribute(const std::string& name) const {
  const Names texts = text_attributes(name);
  return texts.empty() ? "" : texts.front();
}

Indices Node::integer_attributes(const std::string& name) const {
  if (!has_attribute(name)) return {};
  const Handle attribute(H5Aopen(handle_, name.c_str(), H5P_DEFAULT));
  Indices values(std::max<Index>(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))), 0));
  if (values.empty() ||
      !read_converted(Handle(H5Aget_type(attribute)), H5T_NATIVE_INT64, std::ssize(values),
                      values.data(),
                      [&](hid_t as, void* out) { return H5Aread(attribute, as, out) >= 0; }))
    return {};
  return values;
}

Indices Node::shape() const {
  if (is_group()) throw input_error("{} should be an array, but is a group.", place());
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(handle_)), sides.data(), nullptr);
  if (rank < 0) refuse_read();
  return {sides.begin(), sides.begin() + rank};
}

Index Node::size() const {
  shape();
  return H5Sget_simple_extent_npoints(Handle(H5Dget_space(handle_)));
}

// A damaged header can claim any size, but no compression packs more than some thousands of values
// in a byte.
Index Node::checked_size() const {
  constexpr Index most_values_a_byte = 10'000;
  constexpr Index always_allowed = 10'000'000;
  double cells = 1;
  for (const Index side : shape()) cells *= real(static_cast<hsize_t>(side));
  const auto count = static_cast<Index>(std::min(cells, 1e18));
  const auto stored = static_cast<Index>(H5Dget_storage_size(handle_));
  if (count > always_allowed && count / most_values_a_byte > stored) {
    throw input_error(
        "{} claims {} values but stores {} bytes. The file is damaged: write it again.", place(),
        count, stored);
  }
  return count;
}

ValueKind Node::kind() const {
  if (is_group()) return ValueKind::other;
  switch (H5Tget_class(Handle(H5Dget_type(handle_)))) {
    case H5T_INTEGER:
      return ValueKind::integer;
    case H5T_FLOAT:
      return ValueKind::real;
    case H5T_STRING:
      return ValueKind::text;
    case H5T_ENUM:
      return ValueKind::enumeration;
    default:
      return ValueKind::other;
  }
}

Index Node::value_bytes() const {
  return static_cast<Index>(H5Tget_size(Handle(H5Dget_type(handle_))));
}

Indices Node::chunk_shape() const {
  const Handle creation(H5Dget_create_plist(handle_));
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int rank = H5Pget_chunk(creation, H5S_MAX_RANK, sides.data());
  return {sides.begin(), sides.begin() + rank};
}

Names Node::texts() const {
  if (size() == 0) return {};
  const Handle type(H5Dget_type(handle_));
  switch (kind()) {
    case ValueKind::integer:
      return as_text(numbers<Index>());
    case ValueKind::real:
      return value_bytes() <= 4 ? as_text(numbers<float>()) : as_text(numbers<double>());
    case ValueKind::enumeration: {
      std::map<Index, std::string> names = member_names(type);
      Names texts;
      for (const Index value : numbers<Index>()) texts.push_back(names[value]);
      return texts;
    }
    case ValueKind::text:
      return read_strings(type, checked_size(),
                          [&](hid_t as, void* out) {
                            read_all(as, out);
                            return true;
                          })
          .value_or(Names());
    case ValueKind::other:
      break;
  }
  throw input_error("{} holds neither text nor numbers. Save it as one of those.", place());
}

void Node::read_selection(hid_t type, hid_t in_memory, hid_t in_file, void* out) const {
  const auto read = [&](hid_t as, void* into) {
    return H5Dread(handle_, as, in_memory, in_file, H5P_DEFAULT, into) >= 0;
  };
  if (!read_converted(Handle(H5Dget_type(handle_)), type, H5Sget_select_npoints(in_file), out,
                      read))
    refuse_read();
}

void Node::read_all(hid_t type, void* out) const {
  const Handle all(H5Dget_space(handle_));
  read_selection(type, all, all, out);
}

// HDF5 lets one thread in at a time, so whole rows that lie in the file as they will in memory are
// read without it.
bool Node::read_directly(const std::vector<Range>& box, hid_t type, void* out) const {
  if (box.size() != 2 || box[1].size() != shape()[1]) return false;
  const haddr_t start = H5Dget_offset(handle_);
  const Handle file(H5Iget_file_id(handle_));
  void* descriptor = nullptr;
  if (start == HADDR_UNDEF || H5Dget_storage_size(handle_) == 0 ||
      H5Tequal(Handle(H5Dget_type(handle_)), type) <= 0 ||
      H5Pget_driver(Handle(H5Fget_access_plist(file))) != H5FD_SEC2 ||
      H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) < 0)
    return false;
  const Index row_bytes = box[1].size() * value_bytes();
  const Index bytes = box[0].size() * row_bytes;
  return pread(*static_cast<int*>(descriptor), out, bytes,
               static_cast<Index>(start) + box[0].begin * row_bytes) == bytes;
}

void Node::read_box(const std::vector<Range>& box, hid_t type, void* out) const {
  initialise();
  if (read_directly(box, type, out)) return;
  std::vector<hsize_t> first;
  std::vector<hsize_t> count;
  for (const Range range : box) {
    if (range.size() == 0) return;
    first.push_back(range.begin);
    count.push_back(range.size());
  }
  const Handle in_file(H5Dget_space(handle_));
  const Handle in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr) <
      0)
    refuse_read();
  read_selection(type, in_memory, in_file, out);
}

void Node::refuse_read() const {
  const std::string cause = last_error();
  refuse_if_newer(place(), cause);
  if (H5Iget_type(handle_) == H5I_DATASET) {
    // HDF5 blames a missing filter on its plugin folder, which helps nobody.
    const Handle creation(H5Dget_create_plist(handle_));
    for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
      std::array<char, 64> name{};
      std::size_t no_values = 0;
      const H5Z_filter_t filter = H5Pget_filter2(creation, i, nullptr, &no_values, nullptr,
                                                 name.size() - 1, name.data(), nullptr);
      if (H5Zfilter_avail(filter) <= 0) {
        throw input_error(
            "{} is compressed with HDF5 filter {} ({}), which is not installed. Save the file "
            "with gzip compression or none.",
            place(), filter, name[0] != 0 ? name.data() : "unnamed");
      }
    }
  }
  throw input_error("cannot read {}: {}. The file may be damaged: copy or write it again.", place(),
                    cause);
}

}  // namespace cosift::hdf5
