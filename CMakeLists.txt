cmake_minimum_required(VERSION 3.22)
include(cmake/DefaultCompiler.cmake)
# C is enabled because FindHDF5 needs it.
project(vlasotile VERSION 0.2.0 DESCRIPTION "A 1D1V Vlasov-Poisson solver" LANGUAGES C CXX)

option(VLASOTILE_TESTS "Build the tests" OFF)
option(VLASOTILE_REQUIRE_ALL_TESTS "Fail a suite that lacks its packages, rather than disable it" $ENV{CI})
option(VLASOTILE_BENCHMARKS "Build the benchmarks" OFF)
option(VLASOTILE_INSTALL "Add the rules that install the program and the library" ${PROJECT_IS_TOP_LEVEL})
option(VLASOTILE_UNITY_BUILD "Compile the sources of each folder as one" ON)
option(VLASOTILE_WERROR "Treat warnings as errors" OFF)
set(VLASOTILE_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(kernels)
add_subdirectory(src)
add_subdirectory(variants)

# Scaling studies use these two, so they are installed with the program.
if(VLASOTILE_INSTALL OR VLASOTILE_BENCHMARKS)
  add_subdirectory(bench/emulator)
  add_subdirectory(bench/slow_network)
endif()

include(cmake/PublicLibrary.cmake)
if(VLASOTILE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(VLASOTILE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(VLASOTILE_BENCHMARKS)
  add_subdirectory(bench)
endif()
