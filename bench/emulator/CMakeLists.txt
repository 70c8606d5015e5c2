add_executable(bench_emulate costs.cpp emulate.cpp sample.cpp task_costs.cpp)
vlasotile_configure(bench_emulate -O1)
set_target_properties(bench_emulate PROPERTIES
  OUTPUT_NAME emulate RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
target_link_libraries(bench_emulate PRIVATE OpenMP::OpenMP_CXX vlasotile_process_start vlasotile_main)
