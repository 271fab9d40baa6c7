find_package(GTest REQUIRED)

function(test_sources name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${name} PRIVATE ${sources})
  # The references are small, and Eigen takes long to optimise.
  target_compile_options(${name} PRIVATE -O1 -fno-tree-vectorize)
  # Programs and objects can share a precompiled header only if they agree on this.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  compile_by_folder(${name})
endfunction()

function(test_on program)
  foreach(ranks ${ARGN})
    add_test(NAME ${program}_on_${ranks}_ranks
      COMMAND mpirun -n ${ranks} $<TARGET_FILE:${program}>)
    set_tests_properties(${program}_on_${ranks}_ranks PROPERTIES TIMEOUT 600 PROCESSORS ${ranks}
      FAIL_REGULAR_EXPRESSION "had an illegal value")  # BLAS only prints its complaints.
  endforeach()
endfunction()

add_library(test_support OBJECT)
test_sources(test_support support/*.cpp)
target_link_libraries(test_support PUBLIC cosift_drivers GTest::gtest hwy::hwy)
target_precompile_headers(test_support PRIVATE <gtest/gtest.h> <Eigen/Core> ${common_headers})

# Only the tests in collective/ communicate.
add_executable(serial_tests)
test_sources(serial_tests engine/*.cpp io/*.cpp drivers/*.cpp)
add_executable(collective_tests)
test_sources(collective_tests collective/*.cpp)
foreach(program serial_tests collective_tests)
  target_link_libraries(${program} PRIVATE test_support)
  target_precompile_headers(${program} REUSE_FROM test_support)
endforeach()
target_link_libraries(serial_tests PRIVATE HDF5::HDF5)
set_source_files_properties(engine/kernels_test.cpp PROPERTIES COMPILE_DEFINITIONS ${instruction_sets})
test_on(serial_tests 1)
test_on(collective_tests 1 2 3 4)

add_executable(library_tests)
test_sources(library_tests library/*.cpp)
target_include_directories(library_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(library_tests PRIVATE cosift_library GTest::gtest)
test_on(library_tests 1 2 3 4)

add_executable(pass_bandwidth benchmark/pass_bandwidth.cpp)
target_link_libraries(pass_bandwidth PRIVATE cosift_engine)

add_executable(literal_ucmaufs benchmark/literal_route.cpp support/literal_ucmaufs.cpp)
target_link_libraries(literal_ucmaufs PRIVATE cosift_drivers)

# Built by their own scripts with other compilers; here they are only kept compiling.
file(GLOB others fuzz/*.cpp benchmark/simulated_cluster.cpp)
add_library(other_programs OBJECT ${others})
target_link_libraries(other_programs PRIVATE cosift_io MPI::MPI_CXX)
