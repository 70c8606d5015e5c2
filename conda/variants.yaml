# A package is built for each combination. Add mpich, or other versions of Python, to the lists.
mpi: [openmpi]
python: ["3.13"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
