find_package(benchmark REQUIRED)

# vlasotile_bench(<name> [-O0] SOURCES ... LIBRARIES ...) builds the program bench/<name>.
function(vlasotile_bench name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(bench_${name} ${arg_SOURCES})
  vlasotile_configure(bench_${name} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE
    OpenMP::OpenMP_CXX vlasotile_process_start ${arg_LIBRARIES})
endfunction()

vlasotile_library(plain_copy SOURCES plain_copy.cpp PUBLIC vlasotile_solver OpenMP::OpenMP_CXX)
target_compile_options(vlasotile_plain_copy PRIVATE -O3 -fno-builtin)

vlasotile_bench(kernels SOURCES kernels.cpp scalar_unsplit.cpp
  LIBRARIES vlasotile_plain_copy vlasotile_variants benchmark::benchmark fmt::fmt)

vlasotile_bench(ceilings SOURCES ceilings.cpp LIBRARIES vlasotile_plain_copy fmt::fmt)
target_compile_options(bench_ceilings PRIVATE -O3 -ffp-contract=fast)

vlasotile_bench(snapshot SOURCES snapshot.cpp LIBRARIES vlasotile_io vlasotile_variants fmt::fmt)

add_subdirectory(projection)
