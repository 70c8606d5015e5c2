# All of the program that bench/emulate shares.
add_library(vlasotile_main OBJECT EXCLUDE_FROM_ALL
  arguments.cpp main.cpp stop_signals.cpp)
vlasotile_configure(vlasotile_main -O0)
target_link_libraries(vlasotile_main
  PUBLIC OpenMP::OpenMP_CXX vlasotile_run vlasotile_selftest CLI11::CLI11 fmt::fmt)

add_executable(vlasotile_program)
vlasotile_configure(vlasotile_program)
set_target_properties(vlasotile_program PROPERTIES
  OUTPUT_NAME vlasotile RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# A project that only uses the library need not wait for the program.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT VLASOTILE_INSTALL)
  set_target_properties(vlasotile_program PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_link_libraries(vlasotile_program PRIVATE vlasotile_main vlasotile_processors)
