vlasotile_library(base
  SOURCES buffer.cpp control_groups.cpp hash.cpp memory_limit.cpp parallel_for.cpp timeline.cpp
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
