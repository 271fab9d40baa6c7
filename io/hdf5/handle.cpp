#include "io/hdf5/handle.h"

#include <hdf5.h>

#include <string_view>

namespace cosift::hdf5 {

Handle::Handle(hid_t id) {
  if (id < 0) return;
  id_.reset(new hid_t(id), [](const hid_t* owned) {
    H5Idec_ref(*owned);
    delete owned;
  });
}

void initialise() {
  // HDF5's exit handler crashes on a file that failed to close, as on a full disk.
  [[maybe_unused]] static const bool done = H5dont_atexit() >= 0 && H5open() >= 0;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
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
