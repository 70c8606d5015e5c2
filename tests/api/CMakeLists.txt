vlasotile_test(api SOURCES run_test.cpp LIBRARIES vlasotile::vlasotile OpenMP::OpenMP_CXX RANKS 1 3)
vlasotile_test(api_without_mpi SOURCES without_mpi_test.cpp LIBRARIES vlasotile::vlasotile)
