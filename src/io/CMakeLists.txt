add_subdirectory(arrays)
vlasotile_library(io -O1
  SOURCES checkpoint_file.cpp diagnostics_file.cpp dimension_scales.cpp distributed_array.cpp
    fields_file.cpp file.cpp hdf5.cpp hdf5_arrays.cpp hdf5_copy.cpp hdf5_read.cpp initial_file.cpp
    output_folder.cpp result_files.cpp resume_csv.cpp seal.cpp set_aside.cpp shared_file.cpp
    snapshot_file.cpp trace_file.cpp xdmf_index.cpp
  PUBLIC vlasotile_base vlasotile_comm vlasotile_diagnostics HDF5::HDF5
  PRIVATE vlasotile_arrays fmt::fmt)
target_compile_definitions(vlasotile_io PRIVATE VLASOTILE_VERSION="${PROJECT_VERSION}")
