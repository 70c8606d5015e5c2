vlasotile_library(base
  SOURCES buffer.cpp resource_limits.cpp shares.cpp threads.cpp timeline.cpp
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
