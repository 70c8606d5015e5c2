# Layouts and plans, which bench/projection uses and must link without MPI.
vlasotile_library(planning
  SOURCES
    control_groups.cpp field_bound.cpp halo_plans.cpp layout.cpp memory_limit.cpp stages.cpp
    tile_groups.cpp
  PUBLIC vlasotile_case vlasotile_grid vlasotile_kernels vlasotile_model
  PRIVATE fmt::fmt)

vlasotile_library(solver
  SOURCES
    memory_access_tuner.cpp advector.cpp buffer.cpp forces.cpp halo.cpp initial_state.cpp
    moment_reduction.cpp parallel_for.cpp profile_sums.cpp require_memory.cpp stage_halo.cpp
    solver_state.cpp span.cpp stage_graph.cpp exact_sum_scales.cpp scale_election.cpp tile_lanes.cpp
    tile_segments.cpp tile_store.cpp tile_sums.cpp tiled_solver.cpp timeline.cpp
  PUBLIC vlasotile_planning vlasotile_comm vlasotile_model
  PRIVATE vlasotile_field fmt::fmt OpenMP::OpenMP_CXX)
