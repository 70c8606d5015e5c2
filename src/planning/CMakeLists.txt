vlasotile_library(planning -O1
  SOURCES choose_layout.cpp field_bound.cpp work_shares.cpp
  PUBLIC vlasotile_base vlasotile_grid vlasotile_physics
  PRIVATE fmt::fmt)
