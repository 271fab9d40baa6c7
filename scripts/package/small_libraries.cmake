# Four small libraries that a system without root, such as a conda environment, often lacks. Each
# is taken from the system if it is there, and otherwise from Debian's archive, by its checksum.

# Sets `folder` to the unpacked file.
function(fetch_from_debian folder file checksum)
  get_filename_component(name ${file} NAME)
  set(place ${PROJECT_BINARY_DIR}/fetched/${name})
  set(${folder} ${place} PARENT_SCOPE)
  if(EXISTS ${place}/done)
    return()
  endif()
  message(STATUS "Fetching ${name}")
  file(DOWNLOAD http://deb.debian.org/debian/pool/main/${file} ${place}/${name}
    EXPECTED_HASH SHA256=${checksum})
  file(ARCHIVE_EXTRACT INPUT ${place}/${name} DESTINATION ${place})
  if(EXISTS ${place}/data.tar.xz)
    file(ARCHIVE_EXTRACT INPUT ${place}/data.tar.xz DESTINATION ${place})
  endif()
  file(TOUCH ${place}/done)
endfunction()

# conda's compiler has its own C library, whose headers must not meet the system's.
set(where "")
string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" position)
if(DEFINED ENV{CONDA_PREFIX} AND position EQUAL 0)
  set(where NO_CMAKE_SYSTEM_PATH)
endif()

find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h ${where})
if(NOT SPECTRA_INCLUDE_DIR)
  fetch_from_debian(folder s/spectra/libspectra-dev_1.0.1-2_all.deb
    1d9ab719b17c2d1dcb2b569f5fe7ce2114841304784ac4dc2c8ed5bebbe1b850)
  set(SPECTRA_INCLUDE_DIR ${folder}/usr/include)
endif()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h ${where})
if(NOT RANDOM123_INCLUDE_DIR)
  fetch_from_debian(folder libr/librandom123/librandom123_1.14.0+dfsg.orig.tar.xz
    0ed9bf1de7732303f35529ff9b42b0ab84e1fbeaad8ba97768440d8e2b109e87)
  set(RANDOM123_INCLUDE_DIR ${folder}/random123-1.14.0/include)
endif()

find_path(MUSTACHE_INCLUDE_DIR mustache.hpp PATH_SUFFIXES kainjow ${where})
if(NOT MUSTACHE_INCLUDE_DIR)
  fetch_from_debian(folder libk/libkainjow-mustache/libkainjow-mustache_4.1+ds.orig.tar.xz
    da0ed0c7d9842cf9f68f9f7e3f58e456efc5a7d6c05cb8786f98ed3979e56685)
  set(MUSTACHE_INCLUDE_DIR ${folder}/Mustache-4.1)
endif()

find_library(CSV_LIBRARY csv ${where})
if(NOT CSV_LIBRARY)
  fetch_from_debian(folder libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz
    06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef)
  add_library(fetched_csv STATIC ${folder}/libcsv-3.0.3/libcsv.c)
  target_include_directories(fetched_csv SYSTEM PUBLIC ${folder}/libcsv-3.0.3)
  target_compile_options(fetched_csv PRIVATE -w)
  set(CSV_LIBRARY fetched_csv)
endif()
