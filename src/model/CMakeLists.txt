vlasotile_library(model SOURCES columns.cpp physics_warnings.cpp failures.cpp moments.cpp scales.cpp splitting.cpp stride.cpp PRIVATE fmt::fmt)
