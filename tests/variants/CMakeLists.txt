# An object library, so that its MPI functions take the place of the real ones.
add_library(watched_run OBJECT mpi_hooks.cpp watched_run.cpp)
vlasotile_configure(watched_run -O0)
target_link_libraries(watched_run PUBLIC vlasotile_trial OpenMP::OpenMP_CXX)

vlasotile_test(variants
  SOURCES
    clock_offset_test.cpp every_variant_test.cpp pereira_test.cpp persistent_test.cpp
    preissl_test.cpp richard_test.cpp schulz_test.cpp shares_test.cpp task_runtime_test.cpp
  LIBRARIES watched_run RANKS 2)
vlasotile_add_test(variants.without_priorities ENVIRONMENT OMP_MAX_TASK_PRIORITY=0 COMMAND
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:test_variants>
  --gtest_filter=Priorities.*)
set_property(TEST variants.2_ranks APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-ManySpans.*)
vlasotile_add_test(variants.many_spans SLOW COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1
  ${MPIEXEC_PREFLAGS} $<TARGET_FILE:test_variants> --gtest_filter=ManySpans.*)
vlasotile_test(soak SOURCES soak_test.cpp LIBRARIES watched_run RANKS 3)

# Every build compiles these, so that they stay current. Only ThreadSanitizer's runs them.
vlasotile_test_program(seeded_race SOURCES seeded_race_test.cpp
  LIBRARIES vlasotile_trial vlasotile_mpi_test_main OpenMP::OpenMP_CXX)
if(VLASOTILE_SANITIZE MATCHES thread)
  foreach(place IN ITEMS InAVerb InAVariantsOwnLines)
    vlasotile_add_test(seeded_race.${place} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1
      ${MPIEXEC_PREFLAGS} $<TARGET_FILE:test_seeded_race> --gtest_filter=*.${place})
    set_tests_properties(seeded_race.${place} PROPERTIES
      PASS_REGULAR_EXPRESSION "SUMMARY: ThreadSanitizer: data race")
  endforeach()
endif()
