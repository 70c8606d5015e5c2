"""Runs before the tests import NumPy, which reads its number of threads once."""

import os

# On the small matrices of the rational approximation, further threads of OpenBLAS only spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
