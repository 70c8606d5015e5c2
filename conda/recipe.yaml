# One package with the program, the C++ library and the Python package. docs/install.md has the commands.
context:
  version: "0.2.0"

package:
  name: vlasotile
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  string: mpi_${{ mpi }}_py${{ python | version_to_buildstring }}h${{ hash }}_0
  skip: not linux
  script: build.sh

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - ninja
    - pkg-config
  host:
    - ${{ mpi }}
    - hdf5 * mpi_${{ mpi }}_*
    # So that the HDF5 of the build is one that h5py exists for.
    - h5py >=3.5
    - cli11
    - fftw
    - fmt >=9
    - libgomp
    - nlohmann_json
    - tomlplusplus
    - xsimd >=8.1
    - hatchling
    - pip
    - python
  run:
    - ${{ mpi }}
    - hdf5 * mpi_${{ mpi }}_*
    - python
    - h5py >=3.5
    - matplotlib-base >=3.6
    - numpy >=1.23
    - pillow >=9.1
    - scipy >=1.15
    - threadpoolctl >=3.1
    - tomli >=1.1
    - tqdm >=4.64
    - xarray >=2023.4

tests:
  - script:
      - test "$(vlasotile --version)" = "vlasotile ${{ version }}"
      - vlasotile --self-test
      - python test_package.py
    files:
      recipe:
        - test_package.py
  - script:
      - cmake -G Ninja -S "$PREFIX/share/vlasotile/examples/library" -B found
      - cmake --build found
      - found/damping_rates "$PREFIX/share/vlasotile/configs/landau.toml" runs
    requirements:
      run:
        - cmake
        - cxx-compiler
        - ninja

about:
  summary: A 1D1V Vlasov-Poisson solver with MPI and OpenMP, and its Python interface
  # The sources are under the first. The program links FFTW, which is under the second.
  license: BSD-3-Clause AND GPL-2.0-or-later
  license_file: LICENSE
