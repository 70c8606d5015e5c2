# The kernels and their tests alone, which a cross compiler can build without MPI or HDF5.
cmake_minimum_required(VERSION 3.22)
project(vlasotile_arm_kernels LANGUAGES C CXX)

get_filename_component(PROJECT_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
include("${PROJECT_SOURCE_DIR}/cmake/Compiler.cmake")
include("${PROJECT_SOURCE_DIR}/cmake/Targets.cmake")
include("${PROJECT_SOURCE_DIR}/tests/support/Testing.cmake")

# Debian's cross compiler finds the machine's own copy of these headers.
add_library(xsimd INTERFACE)
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
set_target_properties(gtest gmock PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
  "/usr/src/googletest/googletest/include;/usr/src/googletest/googlemock/include")

enable_testing()
foreach(folder IN ITEMS kernels src/grid tests/kernels)
  add_subdirectory("${PROJECT_SOURCE_DIR}/${folder}" ${folder})
endforeach()
