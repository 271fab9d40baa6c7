find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp engine/*.cpp io/*.cpp drivers/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE cosift_drivers GTest::gtest hwy::hwy)
# The references are small, and Eigen takes long to optimise.
target_compile_options(unit_tests PRIVATE -O1)
target_precompile_headers(unit_tests PRIVATE <gtest/gtest.h> <Eigen/Core> ${common_headers})

file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(library_tests ${sources})
target_include_directories(library_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(library_tests PRIVATE -O1)
target_link_libraries(library_tests PRIVATE cosift_library GTest::gtest)

foreach(program unit_tests library_tests)
  foreach(ranks RANGE 1 4)
    add_test(NAME ${program}_on_${ranks}_ranks
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}>)
    set_tests_properties(${program}_on_${ranks}_ranks PROPERTIES TIMEOUT 600 PROCESSORS ${ranks}
      FAIL_REGULAR_EXPRESSION "had an illegal value")  # BLAS only prints its complaints.
  endforeach()
endforeach()

add_executable(pass_bandwidth benchmark/pass_bandwidth.cpp)
target_link_libraries(pass_bandwidth PRIVATE cosift_engine)

add_executable(literal_ucmaufs benchmark/literal_route.cpp support/literal_ucmaufs.cpp)
target_link_libraries(literal_ucmaufs PRIVATE cosift_drivers)

# Built by their own scripts with other compilers; here they are only kept compiling.
file(GLOB others fuzz/*.cpp benchmark/simulated_cluster.cpp)
add_library(other_programs OBJECT ${others})
target_link_libraries(other_programs PRIVATE cosift_io MPI::MPI_CXX)
