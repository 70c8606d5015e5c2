vlasotile_library(variants
  SOURCES forloop.cpp pereira.cpp persistent.cpp preissl.cpp requirements.cpp schulz.cpp
    stage_graph.cpp table.cpp task_forms.cpp task_ladder.cpp task_sentinel.cpp
    tile_queues.cpp tile_segments.cpp
  PUBLIC vlasotile_solver
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
