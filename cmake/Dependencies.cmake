set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
vlasotile_check_openmp()

find_package(PkgConfig REQUIRED)

# FindHDF5 asks h5pcc, which fails in a folder with a space in its path. It then searches for the
# files, and has to be told where Debian keeps them.
if(PROJECT_BINARY_DIR MATCHES " ")
  pkg_check_modules(DEBIAN_HDF5 QUIET hdf5-openmpi)
  list(APPEND CMAKE_INCLUDE_PATH ${DEBIAN_HDF5_INCLUDE_DIRS})
  list(APPEND CMAKE_LIBRARY_PATH ${DEBIAN_HDF5_LIBRARY_DIRS})
endif()
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial. Point HDF5_ROOT at one built with MPI.")
endif()

pkg_check_modules(FFTW3 REQUIRED IMPORTED_TARGET fftw3)

include(FetchContent)

# vlasotile_find_or_fetch(<name> <target> <GitHub repository> <tag> [AT_LEAST <version>] [SOURCES <glob>...])
# finds a small library, or else downloads it and defines <target> as its package would.
# The library's own CMake files are not run: they would add options, tests and install rules to this
# project, and some are too old for CMake 4. Offline, set FETCHCONTENT_SOURCE_DIR_<NAME>.
function(vlasotile_find_or_fetch name target repository tag)
  cmake_parse_arguments(PARSE_ARGV 4 arg "" AT_LEAST SOURCES)
  find_package(${name} QUIET)
  if(${name}_FOUND AND arg_AT_LEAST AND ${name}_VERSION VERSION_LESS arg_AT_LEAST)
    message(FATAL_ERROR "The ${name} in ${${name}_DIR} is ${${name}_VERSION}, but ${arg_AT_LEAST} or later is "
      "needed. Point ${name}_DIR at one, or set CMAKE_DISABLE_FIND_PACKAGE_${name}=ON to download it.")
  elseif(${name}_FOUND)
    return()
  endif()
  message(STATUS "${name} is not installed: using ${repository} ${tag}")
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
    GIT_SHALLOW ON GIT_SUBMODULES "" SOURCE_SUBDIR no-cmake-files)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source_dir)

  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${source_dir}/include")
  if(arg_SOURCES)
    list(TRANSFORM arg_SOURCES PREPEND "${source_dir}/")
    file(GLOB sources ${arg_SOURCES})
    add_library(fetched_${name} STATIC ${sources})
    set_target_properties(fetched_${name} PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
    target_include_directories(fetched_${name} SYSTEM PRIVATE "${source_dir}/include")
    target_compile_options(fetched_${name} PRIVATE ${vlasotile_arithmetic_flags})
    target_link_libraries(${target} INTERFACE fetched_${name})
  endif()
endfunction()

# The tags are the versions of Debian 12, which the tests run against.
vlasotile_find_or_fetch(CLI11 CLI11::CLI11 CLIUtils/CLI11 v2.1.2)
vlasotile_find_or_fetch(fmt fmt::fmt fmtlib/fmt 9.1.0 SOURCES src/format.cc src/os.cc)
vlasotile_find_or_fetch(nlohmann_json nlohmann_json::nlohmann_json nlohmann/json v3.11.2)
vlasotile_find_or_fetch(tomlplusplus tomlplusplus::tomlplusplus marzer/tomlplusplus v3.3.0)
vlasotile_find_or_fetch(xsimd xsimd xtensor-stack/xsimd 8.1.0 AT_LEAST 8.1)

if(VLASOTILE_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()
