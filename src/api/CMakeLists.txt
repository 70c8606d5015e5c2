vlasotile_library(api COLD
  SOURCES case_file.cpp run.cpp
  PRIVATE vlasotile_processors vlasotile_run fmt::fmt OpenMP::OpenMP_CXX)
