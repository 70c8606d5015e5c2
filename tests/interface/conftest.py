"""Each test starts in an empty folder, with a folder of its own for temporary files."""

import tempfile

import launch  # noqa: F401  It names the program in VLASOTILE.
import pytest


@pytest.fixture(autouse=True)
def temporaries(tmp_path_factory, tmp_path, monkeypatch):
    folder = tmp_path_factory.mktemp("tmp")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def case():
    """Ten steps of a Langmuir wave, on a grid of primes."""
    return {
        "constants": {"k": 0.5},
        "space": {"range": [0, "2*pi/k"], "points": 19},
        "species": {
            "electrons": {
                "v_range": [-7, 7],
                "v_points": 67,
                "initial": "(1 + 0.01*cos(k*x)) * exp(-(v - 0.5)^2/2) / sqrt(2*pi)",
            }
        },
        "time": {"dt": "1/10", "end": 1},
    }
