vlasotile_library(comm
  SOURCES clock_offset.cpp communicator.cpp exchange.cpp reducer.cpp session.cpp transfers.cpp
  PUBLIC MPI::MPI_CXX)
