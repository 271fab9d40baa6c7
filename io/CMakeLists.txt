file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cosift_io STATIC ${sources})
set_source_files_properties(version.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS COSIFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cosift_io PUBLIC cosift_engine nlohmann_json::nlohmann_json PRIVATE HDF5::HDF5 ZLIB::ZLIB
          ${CSV_LIBRARY} ${EXPAT_LIBRARY} ${LZF_LIBRARY} ${MATIO_LIBRARY} ${UTF8PROC_LIBRARY} ${ZIP_LIBRARY})
target_include_directories(cosift_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
target_precompile_headers(cosift_io PRIVATE <filesystem> ${common_headers})
compile_by_folder(cosift_io)
