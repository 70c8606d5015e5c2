# Everything needed to build, test and plot, without root:
#   conda env create -f environment.yml && conda activate vlasotile
name: vlasotile
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - pkg-config
  - openmpi
  - hdf5 * mpi_openmpi_*
  - fftw
  - cli11
  - fmt >=9
  - nlohmann_json
  - tomlplusplus
  - xsimd >=8.1
  # Tests and benchmarks
  - gtest
  - gmock
  - rapidcheck
  - benchmark
  # The Python package and its tests
  - python >=3.10
  - h5py >=3.5
  - matplotlib-base >=3.6
  - numpy >=1.23
  - pillow >=9.1
  - scipy >=1.15
  - threadpoolctl >=3.1
  - tomli
  - tqdm >=4.64
  - xarray >=2023.4
  - ipykernel
  - nbclient
  - pytest
  - pip
  - pip:
      - h5netcdf
      - hdf5storage >=0.2
      - openPMD-api
      - openPMD-validator
      - openPMD-viewer
      - vtk
