file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/engine/library/")
add_library(cosift_engine STATIC ${sources})
target_include_directories(cosift_engine PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(cosift_engine SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${SPECTRA_INCLUDE_DIR})
# Vectors start on a cache line, so that the kernels' loads and stores never straddle two.
target_compile_definitions(cosift_engine PUBLIC
  EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
target_link_libraries(cosift_engine
  PUBLIC Eigen3::Eigen fmt::fmt BLAS::BLAS Threads::Threads
  PRIVATE LAPACK::LAPACK MPI::MPI_CXX hwy::hwy Boost::headers nanoflann::nanoflann
          ${XXHASH_LIBRARY})
target_precompile_headers(cosift_engine PRIVATE <Eigen/Core> ${common_headers})
compile_by_folder(cosift_engine)
set_source_files_properties(matrix/kernels.cpp matrix/fused_pass.cpp matrix/dense_blocks.cpp
  matrix/sparse_blocks.cpp matrix/integer/integer_kernels.cpp matrix/integer/integer_grid.cpp families/softmax.cpp
  matrix/row_products.cpp families/logistic.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>
  COMPILE_DEFINITIONS ${instruction_sets})

file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
add_library(cosift_library SHARED ${sources})
set_target_properties(cosift_library PROPERTIES
  OUTPUT_NAME cosift EXPORT_NAME cosift VERSION ${PROJECT_VERSION} SOVERSION 2)
target_link_libraries(cosift_library PUBLIC MPI::MPI_CXX PRIVATE cosift_engine)
compile_by_folder(cosift_library)
target_compile_features(cosift_library INTERFACE cxx_std_17)
