vlasotile_library(comm
  SOURCES communicator.cpp exchange.cpp layer.cpp reducer.cpp resources.cpp session.cpp
  PUBLIC MPI::MPI_CXX vlasotile_base
  PRIVATE fmt::fmt)
