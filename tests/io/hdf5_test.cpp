#include <gtest/gtest.h>
#include <hdf5.h>

#include <array>
#include <cstdint>

#include "io/hdf5/node.h"

namespace cosift::hdf5 {
namespace {

int foreign_calls = 0;

// Stands for h5py's converter. It declines, so HDF5 goes on to its own.
herr_t foreign_converter(hid_t /*from*/, hid_t /*to*/, H5T_cdata_t* /*state*/,
                         std::size_t /*count*/, std::size_t /*stride*/,
                         std::size_t /*background_stride*/, void* /*values*/, void* /*background*/,
                         hid_t /*transfer*/) {
  ++foreign_calls;
  return -1;
}

// A dataset and an attribute of these values, both named "levels".
std::string file_with(const Handle& type, const std::array<std::int16_t, 3>& values) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, 4096, /*backing_store=*/false);
  const Handle file(H5Fcreate("levels.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  const hsize_t count = values.size();
  const Handle space(H5Screate_simple(1, &count, nullptr));
  H5Dwrite(Handle(H5Dcreate2(file, "levels", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)),
           type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  H5Awrite(Handle(H5Acreate2(file, "levels", type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
           values.data());
  H5Fflush(file, H5F_SCOPE_GLOBAL);
  std::string bytes(H5Fget_file_image(file, nullptr, 0), '\0');
  H5Fget_file_image(file, bytes.data(), bytes.size());
  return bytes;
}

TEST(Hdf5, EnumerationsAreReadWithoutAnotherLibrarysConverter) {
  initialise();
  const Handle type(H5Tenum_create(H5T_NATIVE_INT16));
  const std::int16_t low = -2;
  const std::int16_t high = 300;
  H5Tenum_insert(type, "low", &low);
  H5Tenum_insert(type, "high", &high);
  const std::string bytes = file_with(type, {high, low, high});
  H5Tregister(H5T_PERS_SOFT, "foreign", type, H5T_NATIVE_INT, foreign_converter);
  foreign_calls = 0;

  const Node root = Node::open_image(bytes, "levels.h5");
  const Node levels = root.child("levels");
  EXPECT_EQ(levels.texts(), (Names{"high", "low", "high"}));
  EXPECT_EQ(levels.numbers<double>(), (std::vector<double>{300, -2, 300}));
  EXPECT_EQ(root.integer_attributes("levels"), (Indices{300, -2, 300}));
  std::array<int, 2> last{};
  levels.read({{1, 3}}, last.data());
  EXPECT_EQ(last, (std::array{-2, 300}));
  EXPECT_EQ(foreign_calls, 0);

  H5Tunregister(H5T_PERS_SOFT, "foreign", H5I_INVALID_HID, H5I_INVALID_HID, foreign_converter);
}

}  // namespace
}  // namespace cosift::hdf5
