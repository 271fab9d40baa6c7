cmake_minimum_required(VERSION 3.22)
# C is for FindHDF5, and for libcsv where it has to be built.
project(cosift VERSION 0.1.0 LANGUAGES C CXX)

option(COSIFT_BUILD_TESTS "Build the tests and the kernel benchmark" OFF)
option(COSIFT_CHARTS "Embed the report's chart libraries, which needs npm; AUTO if npm works" ON)
option(COSIFT_UNITY "Compile each folder as one file, for a quicker clean build" ON)
option(COSIFT_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The engine also goes into a shared library, which exports its public header alone.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# No -march: login and compute nodes differ, so the kernels choose at run time.
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${COSIFT_WERROR}>:-Werror>)
# Only the kernels repay the time that -O3 takes to compile.
add_compile_options("$<$<CONFIG:Release>:-O2;-ftree-vectorize>")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(BLAS REQUIRED)
find_package(LAPACK REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(EXPAT_LIBRARY expat REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
include(scripts/package/small_libraries.cmake)

set(common_headers <algorithm> <atomic> <cmath> <functional> <map> <memory> <numeric> <optional>
  <span> <variant> <vector> <fmt/format.h>)

# The kernels keep vectors in arrays, which scalable vector types forbid. Arm uses NEON. Processors
# that stop at SSSE3 are too few to repay its share of the build.
set(instruction_sets "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# Most of a small file's time goes into the templates that its neighbours instantiate too.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${COSIFT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Each layer links only the one below it, and keeps MPI, HDF5 or Boost's parser to itself.
add_subdirectory(engine)
add_subdirectory(io)
add_subdirectory(drivers)

include(scripts/package/install.cmake)

if(COSIFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
