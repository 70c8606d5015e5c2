vlasotile_library(trial -O0 SOURCES trial.cpp PUBLIC vlasotile_variants GTest::gtest
  PRIVATE OpenMP::OpenMP_CXX)
if(VLASOTILE_SANITIZE MATCHES thread)
  target_compile_definitions(vlasotile_trial PRIVATE VLASOTILE_THREAD_SANITIZER)
endif()

vlasotile_test(against_reference SOURCES field_bound_test.cpp memory_access_tuner_test.cpp against_reference_test.cpp
  LIBRARIES vlasotile_trial vlasotile_reference RANKS 1)
vlasotile_test(surroundings SOURCES surroundings_test.cpp
  LIBRARIES vlasotile_trial PkgConfig::FFTW3 OpenMP::OpenMP_CXX RANKS 1)
vlasotile_test(same_bits SOURCES failure_test.cpp halo_size_test.cpp same_bits_test.cpp
  LIBRARIES vlasotile_trial RANKS 1 2 3 4 7)
