vlasotile_library(run -O0
  SOURCES checkpoints.cpp console.cpp dry_run.cpp memory_estimate.cpp old_results.cpp
    physics_report.cpp placement.cpp provenance.cpp recorder.cpp report.cpp restart_decision.cpp
    run.cpp run_solver.cpp solver_advice.cpp summary.cpp
  PUBLIC vlasotile_io vlasotile_variants
  PRIVATE vlasotile_guards vlasotile_reference fmt::fmt nlohmann_json::nlohmann_json)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" flags)
string(REGEX REPLACE "[\"\;]" "" flags "${flags}")
target_compile_definitions(vlasotile_run PRIVATE VLASOTILE_VERSION="${PROJECT_VERSION}"
  "VLASOTILE_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"" "VLASOTILE_FLAGS=\"${flags}\"")

set(commit_source "${CMAKE_CURRENT_BINARY_DIR}/commit.cpp")
add_custom_target(vlasotile_commit BYPRODUCTS "${commit_source}" COMMENT "Reading the commit" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${commit_source}"
    -P "${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake")
add_dependencies(vlasotile_run vlasotile_commit)
target_sources(vlasotile_run PRIVATE "${commit_source}")
set_source_files_properties("${commit_source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What runs before the OpenMP runtime starts.
add_library(vlasotile_process_start OBJECT blank_variables.cpp)
vlasotile_configure(vlasotile_process_start)
target_link_libraries(vlasotile_process_start PUBLIC OpenMP::OpenMP_CXX)

# Apart from the rest, since bench/emulate replaces it.
vlasotile_library(processors -O0
  SOURCES processors.cpp
  PRIVATE OpenMP::OpenMP_CXX vlasotile_process_start vlasotile_run)
