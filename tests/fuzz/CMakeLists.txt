# Every build compiles the targets, so that they stay current and clang-tidy sees them. Only the
# preset `fuzz` links them.
set(fuzzers case array)
foreach(name IN LISTS fuzzers)
  add_library(fuzz_${name}_target OBJECT ${name}_fuzzer.cpp)
  vlasotile_configure(fuzz_${name}_target)
endforeach()
target_link_libraries(fuzz_case_target PUBLIC vlasotile_case)
target_link_libraries(fuzz_array_target PUBLIC vlasotile_arrays)
if(NOT VLASOTILE_SANITIZE MATCHES "fuzzer")
  return()
endif()

foreach(name IN LISTS fuzzers)
  add_executable(fuzz_${name})
  vlasotile_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_target)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

set(VLASOTILE_FUZZ_SECONDS 180 CACHE STRING "How long the target `fuzz` runs each fuzzer")
set(limits -max_total_time=${VLASOTILE_FUZZ_SECONDS} -timeout=10)
# New inputs go to the first folder, and any that fails to the working directory.
add_custom_target(fuzz USES_TERMINAL VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E make_directory corpus array_corpus
  COMMAND fuzz_case ${limits} corpus "${CMAKE_CURRENT_SOURCE_DIR}/seeds" "${PROJECT_SOURCE_DIR}/configs"
  COMMAND fuzz_array ${limits} array_corpus "${CMAKE_CURRENT_SOURCE_DIR}/array_seeds")
