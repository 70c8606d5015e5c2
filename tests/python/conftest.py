"""Results of the real program, which the tests read, plot and damage."""

import shutil

import launch
import pytest


@pytest.fixture(scope="session")
def run_landau(tmp_path_factory):
    """Return a function that runs a small Landau case with overrides, and returns its folder."""
    small = ["space.points=16", "species.electrons.v_points=48", "time.dt=0.1", "time.steps=20"]

    def run(*overrides, **options):
        folder = tmp_path_factory.mktemp("run") / "landau"
        launch.run(launch.LANDAU, *small, *overrides, "-o", folder, **options)
        return folder

    return run


@pytest.fixture(scope="session")
def landau(run_landau):
    """A finished run that tests share, and so must not change."""
    return run_landau()


@pytest.fixture
def results(landau, tmp_path):
    """A copy of that run for one test."""
    return shutil.copytree(landau, tmp_path / "my $results$")


@pytest.fixture(scope="session")
def driven(run_landau):
    """A shared run of electrons and ions under a travelling external field, with every output."""
    ions = ["charge=1", "mass=4", "v_range=[-4,4]", "v_points=40", "initial=exp(-2*v^2)/sqrt(pi/2)"]
    return run_landau(
        *(f"species.ions.{key}" for key in ions),
        "field.external=0.2*sin(k*x-1.4*t)",
        "output.fields_every=1",
        "output.snapshot_every=10",
    )
