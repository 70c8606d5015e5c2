vlasotile_library(api -O1
  SOURCES case_file.cpp run.cpp
  PRIVATE vlasotile_processors vlasotile_run fmt::fmt OpenMP::OpenMP_CXX)
