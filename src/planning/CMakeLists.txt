vlasotile_library(planning COLD
  SOURCES choose_layout.cpp field_bound.cpp
  PUBLIC vlasotile_base vlasotile_grid vlasotile_physics
  PRIVATE fmt::fmt)
