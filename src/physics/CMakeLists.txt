vlasotile_library(physics
  SOURCES drive.cpp drive_work.cpp failures.cpp forces.cpp kicks.cpp local_field.cpp methods.cpp
    operators.cpp spectral_field.cpp sums_over_x.cpp
  PUBLIC vlasotile_case
  PRIVATE fmt::fmt PkgConfig::FFTW3)
