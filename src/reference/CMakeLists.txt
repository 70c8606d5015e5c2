vlasotile_library(reference
  SOURCES advection.cpp boltzmann.cpp open_step.cpp poisson.cpp population.cpp
    reference_solver.cpp self_field.cpp
  PUBLIC vlasotile_base vlasotile_diagnostics)
