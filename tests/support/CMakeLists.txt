add_library(test_headers OBJECT test_headers.cpp)
vlasotile_configure_test(test_headers)
target_precompile_headers(test_headers PRIVATE
  <chrono> <filesystem> <fstream> <random> <thread> <fmt/format.h> <gmock/gmock.h>)

add_library(vlasotile_mpi_test_main STATIC mpi_main.cpp)
vlasotile_configure_test(vlasotile_mpi_test_main MPI::MPI_CXX)

add_library(task_memory OBJECT task_memory.cpp)
vlasotile_configure(task_memory)
target_link_libraries(task_memory PUBLIC OpenMP::OpenMP_CXX)
target_link_options(task_memory INTERFACE LINKER:--wrap=__kmpc_omp_task_alloc)
