vlasotile_library(arrays -O1
  SOURCES axis_names.cpp classic_netcdf.cpp npy.cpp placement.cpp raw_arrays.cpp stated_axes.cpp
    stored_array.cpp
  PUBLIC vlasotile_case
  PRIVATE fmt::fmt)
