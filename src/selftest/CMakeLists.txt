vlasotile_library(selftest -O0
  SOURCES checks.cpp self_test.cpp small_runs.cpp
  PUBLIC vlasotile_variants
  PRIVATE vlasotile_reference vlasotile_run fmt::fmt OpenMP::OpenMP_CXX)
