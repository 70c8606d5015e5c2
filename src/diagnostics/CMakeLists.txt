vlasotile_library(diagnostics
  SOURCES builder.cpp columns.cpp physics_warnings.cpp plasma_scales.cpp
  PUBLIC vlasotile_physics
  PRIVATE fmt::fmt)
