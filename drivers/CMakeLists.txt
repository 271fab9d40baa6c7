include(report/embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cosift_drivers STATIC ${sources})
target_link_libraries(cosift_drivers
  PUBLIC cosift_io
  PRIVATE Boost::program_options cosift_report_assets)
target_include_directories(cosift_drivers SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
target_precompile_headers(cosift_drivers PRIVATE <nlohmann/json.hpp> ${common_headers})
# Nothing here is hot, and JSON takes long to optimise.
target_compile_options(cosift_drivers PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(cosift main.cpp)
target_link_libraries(cosift PRIVATE cosift_drivers)
