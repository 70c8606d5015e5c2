vlasotile_library(halo
  SOURCES halo.cpp stage_halo.cpp tile_store.cpp
  PUBLIC vlasotile_base vlasotile_comm vlasotile_grid vlasotile_kernels)
