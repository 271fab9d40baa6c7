#include "io/hdf5/handle.h"

#include <fmt/format.h>
#include <hdf5.h>
#include <lzf.h>

#include <string_view>
#include <utility>

namespace cosift::hdf5 {

namespace {

// h5py's filter, for reading. Its third value is the size of a chunk.
std::size_t expand_lzf(unsigned flags, std::size_t value_count, const unsigned* values,
                       std::size_t bytes, std::size_t* capacity, void** buffer) {
  constexpr std::size_t largest_ratio = 90;  // Of the format.
  const std::size_t size = value_count >= 3 && values[2] != 0 ? values[2] : largest_ratio * bytes;
  void* expanded = (flags & H5Z_FLAG_REVERSE) != 0 ? H5allocate_memory(size, false) : nullptr;
  const std::size_t count =
      expanded != nullptr ? lzf_decompress(*buffer, bytes, expanded, size) : 0;
  if (count > 0) {
    std::swap(*buffer, expanded);
    *capacity = size;
  }
  H5free_memory(expanded);
  return count;
}

const H5Z_class2_t lzf_filter{H5Z_CLASS_T_VERS, 32000, 0, 1, "lzf", nullptr, nullptr, expand_lzf};

}  // namespace

Handle::Handle(hid_t id) {
  if (id < 0) return;
  id_.reset(new hid_t(id), [](const hid_t* owned) {
    H5Idec_ref(*owned);
    delete owned;
  });
}

void initialise() {
  // In Python, h5py may have registered its own filter, which can also write.
  [[maybe_unused]] static const bool done = [] {
    unsigned abilities = 0;
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return H5Zget_filter_info(lzf_filter.id, &abilities) >= 0 || H5Zregister(&lzf_filter) >= 0;
  }();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void skip_exit_handler() {
  H5dont_atexit();
}

bool is_thread_safe() {
  hbool_t is_safe = false;
  return H5is_library_threadsafe(&is_safe) >= 0 && is_safe;
}

std::string image_name(const std::string& bytes) {
  return fmt::format("/dev/null/{}", fmt::ptr(&bytes));
}

std::string last_error() {
  std::string text;
  const auto keep_first = [](unsigned /*depth*/, const H5E_error2_t* error, void* out) -> herr_t {
    auto& kept = *static_cast<std::string*>(out);
    if (kept.empty() && error->desc != nullptr) kept = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &text);

  // A failed system call comes with a dump of its arguments; only the system's words help.
  constexpr std::string_view marker = "error message = '";
  if (const auto found = text.find(marker); found != std::string::npos) {
    const auto first = found + marker.size();
    return text.substr(first, text.find('\'', first) - first);
  }
  return text.empty() ? "unknown HDF5 error" : text;
}

template <>
Id native_type<float>() {
  return H5T_NATIVE_FLOAT;
}

template <>
Id native_type<double>() {
  return H5T_NATIVE_DOUBLE;
}

template <>
Id native_type<int>() {
  return H5T_NATIVE_INT;
}

template <>
Id native_type<std::int64_t>() {
  return H5T_NATIVE_INT64;
}

}  // namespace cosift::hdf5
