vlasotile_library(moments
  SOURCES exact_sum_scales.cpp moment_reduction.cpp moment_sums.cpp profile_sums.cpp
    tile_sums.cpp
  PUBLIC vlasotile_halo
  PRIVATE fmt::fmt)
