#include "io/hdf5/writer.h"

#include <hdf5.h>

#include <algorithm>

#include "engine/base/error.h"

namespace cosift::hdf5 {
namespace {

Handle space_of(const Indices& shape) {
  const std::vector<hsize_t> sides(shape.begin(), shape.end());
  return Handle(shape.empty()
                    ? H5Screate(H5S_SCALAR)
                    : H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr));
}

Handle text_type(std::size_t length = H5T_VARIABLE) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, length);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

std::vector<const char*> pointers_to(const Names& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

Handle without_times(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  H5Pset_obj_track_times(properties, /*track_times=*/false);
  return properties;
}

}  // namespace

hid_t Output::checked(hid_t result) const {
  if (result < 0) {
    throw run_error("cannot write '{}': {}. Free some space or choose another ⟦output⟧.",
                    shown_name_, last_error());
  }
  return result;
}

Output Output::group(const std::string& name) const {
  const Handle creation = without_times(H5P_GROUP_CREATE);
  return {Handle(checked(H5Gcreate2(handle_, name.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT))),
          shown_name_};
}

Output Output::create_dataset(const std::string& name, hid_t type, const Indices& shape) const {
  const Handle creation = without_times(H5P_DATASET_CREATE);
  const Handle space = space_of(shape);
  return {Handle(checked(
              H5Dcreate2(handle_, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT))),
          shown_name_};
}

Output Output::create_growing(const std::string& name, hid_t type) const {
  const hsize_t empty = 0;
  const hsize_t unlimited = H5S_UNLIMITED;
  const hsize_t chunk = 1 << 16;
  const Handle creation = without_times(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 1, &chunk);
  const Handle space(H5Screate_simple(1, &empty, &unlimited));
  return {Handle(checked(
              H5Dcreate2(handle_, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT))),
          shown_name_};
}

void Output::write_slab(Index first, hid_t type, const void* values, Index count) const {
  if (count == 0) return;
  if (const hsize_t end = first + count;
      H5Pget_layout(Handle(H5Dget_create_plist(handle_))) == H5D_CHUNKED)
    checked(H5Dset_extent(handle_, &end));
  const Handle in_file(H5Dget_space(handle_));
  std::vector<hsize_t> sides(H5Sget_simple_extent_ndims(in_file));
  H5Sget_simple_extent_dims(in_file, sides.data(), nullptr);
  std::vector<hsize_t> start(sides.size());
  start[0] = first;
  sides[0] = count / (H5Sget_simple_extent_npoints(in_file) / sides[0]);
  checked(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, sides.data(), nullptr));
  const Handle in_memory = space_of(Indices(sides.begin(), sides.end()));
  checked(H5Dwrite(handle_, type, in_memory, in_file, H5P_DEFAULT, values));
  // HDF5 would otherwise write buffered values as the dataset closes, where a failure goes unseen.
  checked(H5Dflush(handle_));
}

Output Output::array(const std::string& name, const Names& texts) const {
  const Handle type = text_type();
  Output dataset = create_dataset(name, type, {std::ssize(texts)});
  dataset.write_slab(0, type, static_cast<const void*>(pointers_to(texts).data()),
                     std::ssize(texts));
  return dataset;
}

Output Output::compact_array(const std::string& name, const Names& texts) const {
  constexpr std::size_t longest_padded = 64;
  std::size_t length = 1;
  for (const std::string& text : texts) length = std::max(length, text.size() + 1);
  if (length > longest_padded) return array(name, texts);
  std::string padded(length * texts.size(), '\0');
  for (std::size_t k = 0; k < texts.size(); ++k) texts[k].copy(&padded[k * length], length);
  const Handle type = text_type(length);
  Output dataset = create_dataset(name, type, {std::ssize(texts)});
  dataset.write_slab(0, type, padded.data(), std::ssize(texts));
  return dataset;
}

const Output& Output::write_attribute(const std::string& name, hid_t type, const Indices& shape,
                                      const void* values) const {
  const Handle space = space_of(shape);
  const Handle attribute(
      checked(H5Acreate2(handle_, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
  if (values != nullptr) checked(H5Awrite(attribute, type, values));
  return *this;
}

const Output& Output::attribute(const std::string& name, const std::string& text) const {
  const char* pointer = text.c_str();
  return write_attribute(name, text_type(), {}, static_cast<const void*>(&pointer));
}

const Output& Output::attribute(const std::string& name, const Names& texts) const {
  return write_attribute(name, text_type(), {std::ssize(texts)},
                         static_cast<const void*>(pointers_to(texts).data()));
}

const Output& Output::attribute(const std::string& name, Index value) const {
  return write_attribute(name, H5T_NATIVE_INT64, {}, &value);
}

const Output& Output::attribute(const std::string& name, const Indices& values) const {
  return write_attribute(name, H5T_NATIVE_INT64, {std::ssize(values)}, values.data());
}

const Output& Output::flag(const std::string& name, bool value) const {
  const Handle type(H5Tenum_create(H5T_NATIVE_INT8));
  const std::int8_t no = 0;
  const std::int8_t yes = 1;
  H5Tenum_insert(type, "FALSE", &no);
  H5Tenum_insert(type, "TRUE", &yes);
  return write_attribute(name, type, {}, value ? &yes : &no);
}

Writer::Writer(const std::filesystem::path& file, const std::string& shown_name, std::string* image)
    : root_({}, shown_name), image_(image) {
  initialise();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  const Handle creation = without_times(H5P_FILE_CREATE);
  if (image != nullptr) H5Pset_fapl_core(access, 1 << 20, /*backing_store=*/false);
  const std::string name = image != nullptr ? image_name(*image) : file.string();
  root_.handle_ = Handle(root_.checked(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, creation, access)));
}

void Writer::finish() const {
  root_.checked(H5Fflush(root_.handle_, H5F_SCOPE_GLOBAL));
  if (image_ == nullptr) return;
  image_->resize(root_.checked(H5Fget_file_image(root_.handle_, nullptr, 0)));
  root_.checked(H5Fget_file_image(root_.handle_, image_->data(), image_->size()));
}

}  // namespace cosift::hdf5
