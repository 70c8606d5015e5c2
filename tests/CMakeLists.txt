include(support/Testing.cmake)
include(support/Pytest.cmake)

# These take longest, and so start first.
vlasotile_pytest(cli IMPORTS h5py matplotlib pytest)
vlasotile_pytest(restart IMPORTS h5py matplotlib pytest)
vlasotile_pytest(python IMPORTS h5netcdf h5py matplotlib openpmd_validator openpmd_viewer pytest scipy threadpoolctl
  vtkmodules xarray)
vlasotile_pytest(scaling IMPORTS h5py matplotlib pytest)
vlasotile_pytest(linear IMPORTS h5py matplotlib pytest scipy threadpoolctl xarray)
vlasotile_pytest(interface IMPORTS h5py ipykernel matplotlib nbclient pytest scipy threadpoolctl tqdm xarray)

foreach(folder IN ITEMS support case grid kernels io reference solver variants physics api bench fuzz)
  add_subdirectory(${folder})
endforeach()
