"""Starts that use [functions] and species.NAME.density."""

import math

import numpy as np
import pytest
from launch import bits_of, f_of, refusal, rows_of, run

ELECTRONS = "species.electrons"
LENGTH = 4 * math.pi
KAPPA = [
    "functions.shape=(1 + v^2/(2*kappa - 3))^-kappa",
    f"{ELECTRONS}.v_range=[-60,60]",
    f"{ELECTRONS}.v_points=1200",
    "time.steps=0",
]


@pytest.mark.parametrize("kappa", [3.3, 7, 500])
def test_a_kappa_distribution_of_any_index_has_its_density_and_temperature(case, kappa):
    keys = [case, *KAPPA, f"constants.kappa={kappa}"]
    assert run(*keys, f"{ELECTRONS}.initial=shape", f"{ELECTRONS}.density=2").stderr == ""
    [row] = rows_of("output/wave")
    assert row["electrons_number"] == pytest.approx(2 * LENGTH, rel=1e-14)
    assert row["kinetic_energy"] == pytest.approx(LENGTH, rel=1e-4)

    norm = "2*exp(lgamma(kappa) - lgamma(kappa - 0.5))/sqrt(pi*(2*kappa - 3))"
    run(*keys, f"{ELECTRONS}.initial={norm}*shape", "-o", "by-hand")
    np.testing.assert_allclose(f_of("by-hand", 0), f_of("output/wave", 0), rtol=1e-8, atol=1e-300)


def test_a_density_gives_the_same_bits_on_any_layout_and_across_a_restart(case):
    keys = [case, f"{ELECTRONS}.density=0.7"]
    run(*keys, "parallel.tile=[37,16]", "-o", "whole")
    run(*keys, "parallel.tile=[5,16]", "time.steps=4", "-o", "parts", ranks=3, threads=2)
    run(*keys, "--restart", "-o", "parts")
    assert bits_of("parts") == bits_of("whole")
    run(*keys, "--reference", "-o", "reference")
    assert abs(f_of("reference", 10) - f_of("whole", 10)).max() < 1e-13


def test_a_density_scales_a_file_too(case, finished):
    start = f"{ELECTRONS}.initial_file={finished.folder}/snapshots/data_000000.h5"
    run(case, start, f"{ELECTRONS}.density=3", "time.steps=0")
    np.testing.assert_allclose(f_of("output/wave", 0), 3 * f_of(finished.folder, 0), rtol=1e-11)


@pytest.mark.parametrize("options", [[], ["--reference"], ["--dry-run"]], ids=str)
@pytest.mark.parametrize(
    ("formula", "remedy"),
    [("maxwellian(v,0.07,1e-4)", "raise v_points"), ("cos(k*x)*exp(-v^2)", "make f positive")],
)
def test_an_f_with_no_particles_cannot_be_scaled(case, options, formula, remedy):
    keys = [f"{ELECTRONS}.initial={formula}", f"{ELECTRONS}.density=1"]
    assert remedy in refusal(case, *keys, *options)


def test_a_function_serves_both_the_start_and_the_drive(case):
    """A Boltzmann distribution in an external potential stays as it is."""
    keys = ["functions.phi=alpha*cos(k*x)", "functions.force=-alpha*k*sin(k*x)", "field.coupling=0"]
    run(case, *keys, f"{ELECTRONS}.initial=exp(phi - v^2/2)", "field.external=-force")
    assert abs(f_of("output/wave", 10) - f_of("output/wave", 0)).max() < 1e-4


def test_a_maxwellian_of_negative_width_is_refused(case):
    assert "negative width" in refusal(case, f"{ELECTRONS}.initial=maxwellian(v,0,-1)")
    unused = f"{ELECTRONS}.initial=k < 0 ? maxwellian(v,0,-k) : maxwellian(v,0,k)"
    assert run(case, unused).stderr == ""
