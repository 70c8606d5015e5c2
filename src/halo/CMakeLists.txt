vlasotile_library(halo
  SOURCES ghost_copies.cpp halo.cpp stage_halo.cpp tile_store.cpp
  PUBLIC vlasotile_base vlasotile_comm vlasotile_grid vlasotile_kernels)
