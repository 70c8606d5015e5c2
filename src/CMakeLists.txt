foreach(folder IN ITEMS base grid comm halo moments case physics planning diagnostics guards solver
    reference io run selftest cli api)
  add_subdirectory(${folder})
endforeach()
