vlasotile_library(reference
  SOURCES advection.cpp poisson.cpp reference_solver.cpp
  PUBLIC vlasotile_base vlasotile_diagnostics)
