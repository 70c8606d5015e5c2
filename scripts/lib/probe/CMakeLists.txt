# Looks for libraries as the real build does, but goes on past the first that is absent. Of the Debian
# names in PACKAGES, it writes those not found to missing.txt, one a line.
cmake_minimum_required(VERSION 3.22)
include(../../../cmake/DefaultCompiler.cmake)
project(vlasotile_probe LANGUAGES C CXX)

set(MPI_CXX_SKIP_MPICXX ON)
set(HDF5_PREFER_PARALLEL ON)
find_package(MPI 3.0 QUIET COMPONENTS CXX)
find_package(OpenMP QUIET COMPONENTS CXX)
find_package(HDF5 QUIET COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW3 QUIET fftw3)
foreach(name IN ITEMS CLI11 fmt nlohmann_json tomlplusplus xsimd GTest rapidcheck benchmark)
  find_package(${name} QUIET)
endforeach()

set(report "${PROJECT_BINARY_DIR}/missing.txt")
file(WRITE "${report}" "")

# needs(<package> <condition>...) reports a wanted package unless the condition holds.
function(needs package)
  if(package IN_LIST PACKAGES AND NOT (${ARGN}))
    file(APPEND "${report}" "${package}\n")
  endif()
endfunction()

# g++ brings its own OpenMP runtime; clang's is a package of the same version.
string(REGEX MATCH "^[0-9]+" compiler_major "${CMAKE_CXX_COMPILER_VERSION}")
list(APPEND PACKAGES libomp-${compiler_major}-dev)
needs(libomp-${compiler_major}-dev OpenMP_CXX_FOUND)
needs(libopenmpi-dev MPI_CXX_FOUND)
needs(openmpi-bin MPI_CXX_FOUND OR MPIEXEC_EXECUTABLE)
needs(libhdf5-openmpi-dev HDF5_FOUND AND HDF5_IS_PARALLEL)
needs(libfftw3-dev FFTW3_FOUND)
needs(libcli11-dev CLI11_FOUND)
needs(libfmt-dev fmt_FOUND)
needs(libtomlplusplus-dev tomlplusplus_FOUND)
needs(libxsimd-dev xsimd_FOUND)
needs(nlohmann-json3-dev nlohmann_json_FOUND)
needs(libgtest-dev GTest_FOUND)
needs(libgmock-dev TARGET GTest::gmock)
needs(librapidcheck-dev rapidcheck_FOUND)
needs(libbenchmark-dev benchmark_FOUND)
