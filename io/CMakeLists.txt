file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cosift_io STATIC ${sources})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS COSIFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cosift_io PUBLIC cosift_engine PRIVATE HDF5::HDF5)
