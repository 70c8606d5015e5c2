# Later releases change the calls that build a platform and wait for messages.
pkg_check_modules(SimGrid QUIET IMPORTED_TARGET simgrid=3.32)
if(NOT SimGrid_FOUND)
  message(STATUS "SimGrid 3.32 (libsimgrid-dev) is not installed: bench/projection is left out")
  return()
endif()

vlasotile_library(workload -O1 SOURCES workload.cpp PUBLIC vlasotile_planning PRIVATE vlasotile_diagnostics)
target_compile_definitions(vlasotile_workload PRIVATE
  VLASOTILE_PAPER_CASE="${PROJECT_SOURCE_DIR}/configs/richard-2018.toml")

# libsimgrid exports MPI symbols of its own, so nothing that links it may link MPI.
vlasotile_library(simulation -O1 SOURCES network.cpp rank.cpp simulation.cpp team.cpp
  PUBLIC vlasotile_workload PRIVATE PkgConfig::SimGrid fmt::fmt)

vlasotile_bench(projection -O0 SOURCES main.cpp report.cpp
  LIBRARIES vlasotile_simulation CLI11::CLI11 fmt::fmt)

if(VLASOTILE_TESTS)
  include("${PROJECT_SOURCE_DIR}/tests/support/Testing.cmake")
  vlasotile_test(projection SOURCES simulation_test.cpp LIBRARIES vlasotile_simulation)
  vlasotile_test(projection_workload SOURCES workload_test.cpp
    LIBRARIES vlasotile_workload vlasotile_variants RANKS 4 6)
endif()
