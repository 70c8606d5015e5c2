vlasotile_test(reference SOURCES moments_test.cpp reference_solver_test.cpp
  LIBRARIES vlasotile_reference)
