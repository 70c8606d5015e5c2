vlasotile_library(grid
  SOURCES column_groups.cpp halo_plans.cpp layout.cpp plan.cpp reach.cpp tiling.cpp)
