vlasotile_library(physics
  SOURCES drive.cpp failures.cpp forces.cpp kicks.cpp methods.cpp operators.cpp
    spectral_field.cpp
  PUBLIC vlasotile_case
  PRIVATE fmt::fmt PkgConfig::FFTW3)
