# Builds the library that the Python and R packages carry, and copies it:
#
#     cmake -DDESTINATION=FOLDER -P build_library.cmake
#
# It goes on from the project's own build/ if there is one, or from the folder that COSIFT_BUILD names.
# COSIFT_INSTALLED_ENGINE says that the linker finds the library by itself, as in conda's packages.

cmake_minimum_required(VERSION 3.22)
if(DEFINED ENV{COSIFT_INSTALLED_ENGINE})
  return()
endif()
file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR} here)
cmake_path(GET here PARENT_PATH scripts)
cmake_path(GET scripts PARENT_PATH root)

function(is_release_of_root folder answer)
  set(${answer} FALSE PARENT_SCOPE)
  if(EXISTS ${folder}/CMakeFiles/TargetDirectories.txt)
    file(STRINGS ${folder}/CMakeCache.txt cache REGEX "^CMAKE_(HOME_DIRECTORY|BUILD_TYPE):")
    if("CMAKE_HOME_DIRECTORY:INTERNAL=${root}" IN_LIST cache
        AND "CMAKE_BUILD_TYPE:STRING=Release" IN_LIST cache)
      set(${answer} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(configure folder)
  # R passes its own flags on to make, and they do not suit this build.
  unset(ENV{MAKEFLAGS})
  execute_process(RESULT_VARIABLE failed COMMAND ${CMAKE_COMMAND} -S ${root} -B ${folder}
    --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCOSIFT_CHARTS=AUTO)
  if(failed)
    message(FATAL_ERROR "cosift's engine lacks something that it needs, as named above. On Debian, "
      "scripts/quickstart.sh in cosift's repository installs all of it; docs/install.md has the list.")
  endif()
endfunction()

is_release_of_root(${root}/build is_built)
if(DEFINED ENV{COSIFT_BUILD})
  set(build $ENV{COSIFT_BUILD})
elseif(is_built)
  set(build ${root}/build)
else()
  set(build ${root}/build/package)
  configure(${build})
endif()

# A compiler job can take a gigabyte.
cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR affordable "${megabytes} / 1500 + 1")
if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
elseif(affordable LESS jobs)
  set(jobs ${affordable})
endif()
execute_process(COMMAND ${CMAKE_COMMAND} --build ${build} --target cosift_package --parallel ${jobs}
  COMMAND_ERROR_IS_FATAL ANY)
file(MAKE_DIRECTORY ${DESTINATION})
file(COPY_FILE ${build}/drivers/libcosift_package.so ${DESTINATION}/libcosift_package.so)
