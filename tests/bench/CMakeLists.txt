if(NOT TARGET bench_slow_network)
  return()
endif()

vlasotile_test(slow_network SOURCES slow_network_test.cpp LIBRARIES bench_slow_network RANKS 3)
set_property(TEST slow_network.3_ranks APPEND PROPERTY ENVIRONMENT
  VLASOTILE_NETWORK_LATENCY=0.02 VLASOTILE_NETWORK_BANDWIDTH=1e6 GTEST_FILTER=-CostlyRing.*)
vlasotile_add_test(slow_network.costly_calls
  ENVIRONMENT VLASOTILE_EMULATED_SLOWDOWN=10 VLASOTILE_NETWORK_SECONDS_PER_CALL=1e-3
    VLASOTILE_NETWORK_SECONDS_PER_RECEIVE=3e-3
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:test_slow_network> --gtest_filter=CostlyRing.*)
