vlasotile_library(comm
  SOURCES communicator.cpp exchange.cpp layer.cpp reducer.cpp resources.cpp session.cpp
  PUBLIC MPI::MPI_CXX
  PRIVATE vlasotile_base fmt::fmt)
