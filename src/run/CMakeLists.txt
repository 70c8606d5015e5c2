vlasotile_library(run -O0
  SOURCES checkpoints.cpp console.cpp dry_run.cpp memory_estimate.cpp old_results.cpp recorder.cpp
    report.cpp restart_decision.cpp run.cpp run_solver.cpp solver_advice.cpp summary.cpp
  PUBLIC vlasotile_io vlasotile_variants
  PRIVATE vlasotile_reference fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(vlasotile_run PRIVATE VLASOTILE_VERSION="${PROJECT_VERSION}")

# What runs before the OpenMP runtime starts.
add_library(vlasotile_process_start OBJECT blank_variables.cpp)
vlasotile_configure(vlasotile_process_start)
target_link_libraries(vlasotile_process_start PUBLIC OpenMP::OpenMP_CXX)

# Apart from the rest, since bench/emulate replaces it.
vlasotile_library(processors -O0
  SOURCES processors.cpp
  PRIVATE OpenMP::OpenMP_CXX vlasotile_process_start vlasotile_run fmt::fmt)
