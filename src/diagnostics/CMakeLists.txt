vlasotile_library(diagnostics
  SOURCES builder.cpp row.cpp
  PUBLIC vlasotile_physics)
