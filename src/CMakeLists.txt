foreach(concern IN ITEMS case comm model grid field solver reference io run selftest cli api)
  add_subdirectory(${concern})
endforeach()
