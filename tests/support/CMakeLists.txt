vlasotile_library(mpi_test_main -O0 SOURCES mpi_main.cpp PUBLIC MPI::MPI_CXX GTest::gtest)

add_library(task_memory OBJECT task_memory.cpp)
vlasotile_configure(task_memory)
target_link_libraries(task_memory PUBLIC OpenMP::OpenMP_CXX)
target_link_options(task_memory INTERFACE LINKER:--wrap=__kmpc_omp_task_alloc)
