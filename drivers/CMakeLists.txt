file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cosift_drivers STATIC ${sources})
target_link_libraries(cosift_drivers
  PUBLIC cosift_io nlohmann_json::nlohmann_json
  PRIVATE Boost::program_options)

add_executable(cosift main.cpp)
target_link_libraries(cosift PRIVATE cosift_drivers)
