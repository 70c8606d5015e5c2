vlasotile_library(solver
  SOURCES accounts.cpp advector.cpp field_solve.cpp initial_state.cpp integrator.cpp
    memory_access_tuner.cpp span.cpp tile_flows.cpp tiled_distribution.cpp tiled_solver.cpp
  PUBLIC vlasotile_diagnostics vlasotile_moments vlasotile_planning
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
