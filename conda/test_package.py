"""Runs in an environment that has only the package, away from any checkout."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import vlasotile

LANDAU = Path(sys.prefix, "share/vlasotile/configs/landau.toml")
ROOT = 1.285057 - 0.066128j

# The kernel of a notebook often runs in an environment that has not been activated.
os.environ["PATH"] = os.defpath
os.environ.pop("VLASOTILE", None)
assert Path(vlasotile.__file__).is_relative_to(sys.prefix)

overrides = {
    "constants.k": 0.4,
    "species.electrons.initial": lambda x, v: (1 + 1e-3 * np.cos(0.4 * x)) * np.exp(-(v**2) / 2),
    "species.electrons.density": 1,
    "output.fields_every": 10,
}
run = vlasotile.run(LANDAU, overrides, ranks=2)
assert run.summary["ranks"] == 2
assert abs(run.fit()[0].value - ROOT) < 1e-3
assert abs(vlasotile.roots(LANDAU, k=0.4)[0] - ROOT) < 1e-5
assert run.fields["E"].shape == (41, 64)
run.figure("phase-space").savefig("phase-space.pdf")

scan = [
    Path(sys.prefix, "bin/vlasotile-scan"),
    LANDAU,
    "constants.k=0.4,0.5",
    "--fit",
    "-o",
    "scan",
]
subprocess.run(scan, check=True, timeout=300)
assert abs(vlasotile.load_scan("scan")["gamma"].sel(k=0.4) - ROOT.imag) < 1e-3
