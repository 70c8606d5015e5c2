vlasotile_test(io_text SOURCES text_files_test.cpp LIBRARIES vlasotile_io)
vlasotile_test(io_snapshot SOURCES snapshot_file_test.cpp LIBRARIES vlasotile_io HDF5::HDF5 RANKS 1 3)
vlasotile_test(large_writes SOURCES large_writes_test.cpp system_calls.cpp
  LIBRARIES vlasotile_io RANKS 1 3 5)
