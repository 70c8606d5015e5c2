vlasotile_library(run
  SOURCES
    beginning.cpp checkpoints.cpp console.cpp dry_run.cpp engine.cpp memory_estimate.cpp
    old_results.cpp progress.cpp recorder.cpp report.cpp run.cpp summary.cpp trace.cpp
  PUBLIC vlasotile_io vlasotile_variants
  PRIVATE vlasotile_reference fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(summary.cpp PROPERTIES
  COMPILE_DEFINITIONS VLASOTILE_VERSION="${PROJECT_VERSION}")
