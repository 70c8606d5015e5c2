vlasotile_library(io
  SOURCES
    resume_csv.cpp checkpoint_file.cpp csv_reader.cpp diagnostics_file.cpp distributed_array.cpp
    fields_file.cpp file.cpp folder_lock.cpp hdf5.cpp hdf5_copy.cpp hdf5_read.cpp initial_file.cpp
    output_folder.cpp result_files.cpp seal.cpp set_aside.cpp shared_file.cpp
    snapshot_file.cpp xdmf_index.cpp
  PUBLIC vlasotile_comm vlasotile_model HDF5::HDF5
  PRIVATE vlasotile_case fmt::fmt)
target_compile_definitions(vlasotile_io PRIVATE VLASOTILE_VERSION="${PROJECT_VERSION}")
