vlasotile_library(comm
  SOURCES clock_offset.cpp communicator.cpp exchange.cpp reducer.cpp require_memory.cpp session.cpp
    transfers.cpp
  PUBLIC MPI::MPI_CXX
  PRIVATE vlasotile_base fmt::fmt)
