vlasotile_library(grid
  SOURCES halo_plans.cpp layout.cpp plan.cpp reach.cpp tiling.cpp)
