vlasotile_library(run
  SOURCES
    restart_decision.cpp checkpoints.cpp console.cpp dry_run.cpp engine.cpp memory_estimate.cpp
    old_results.cpp progress.cpp recorder.cpp report.cpp run.cpp summary.cpp trace.cpp
  PUBLIC vlasotile_io vlasotile_variants
  PRIVATE vlasotile_reference fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(summary.cpp PROPERTIES
  COMPILE_DEFINITIONS VLASOTILE_VERSION="${PROJECT_VERSION}")

# What runs before the OpenMP runtime starts.
add_library(vlasotile_process_start OBJECT blank_variables.cpp)
vlasotile_configure(vlasotile_process_start)
target_link_libraries(vlasotile_process_start PUBLIC OpenMP::OpenMP_CXX)

vlasotile_library(processors
  SOURCES processors.cpp
  PRIVATE OpenMP::OpenMP_CXX vlasotile_process_start vlasotile_run fmt::fmt)
