include(report/embed.cmake)

file(GLOB sources CONFIGURE_DEPENDS
  cli/*.cpp commands/*.cpp report/*.cpp results/*.cpp run/*.cpp)
add_library(cosift_drivers STATIC ${sources})
target_link_libraries(cosift_drivers
  PUBLIC cosift_io
  PRIVATE Boost::program_options cosift_report_assets)
target_include_directories(cosift_drivers SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
target_precompile_headers(cosift_drivers PRIVATE <chrono> <nlohmann/json.hpp> <set> <sstream>
  ${common_headers})
compile_by_folder(cosift_drivers)
# Nothing here is hot, and JSON takes long to optimise.
target_compile_options(cosift_drivers PRIVATE "$<$<CONFIG:Release>:-O1;-fno-tree-vectorize>")

add_executable(cosift main.cpp)
target_link_libraries(cosift PRIVATE cosift_drivers)

# What the Python and R packages carry. Their own builds compile only the few lines that call it.
file(GLOB sources CONFIGURE_DEPENDS package/*.cpp)
add_library(cosift_package SHARED ${sources})
target_link_libraries(cosift_package PRIVATE cosift_drivers)
target_compile_options(cosift_package PRIVATE "$<$<CONFIG:Release>:-O1;-fno-tree-vectorize>")
compile_by_folder(cosift_package)
target_link_options(cosift_package PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
