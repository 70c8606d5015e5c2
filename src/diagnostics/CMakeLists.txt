vlasotile_library(diagnostics
  SOURCES builder.cpp physics_warnings.cpp plasma_scales.cpp row.cpp
  PUBLIC vlasotile_physics
  PRIVATE fmt::fmt)
