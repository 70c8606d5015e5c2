"""Roots from a tabulated f, against the Faddeeva function and closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import newton
from scipy.special import wofz

from vlasotile import NoRootError
from vlasotile._linear.branches import follow_branches
from vlasotile._linear.collisions import CollidingMaxwellian
from vlasotile._linear.dispersion import Dispersion, Species


def tabulated(f, low, high, points, strength=1):
    v = low + (np.arange(points) + 0.5) * (high - low) / points
    return Species(strength, v, f(v))


def maxwellians(*parts):
    """The sum over (density, drift, thermal speed)."""
    return lambda v: sum(
        n * np.exp(-(((v - u) / s) ** 2) / 2) / (s * np.sqrt(2 * np.pi)) for n, u, s in parts
    )


def dielectric(parts, k, omega):
    total = 1
    for n, u, s in parts:
        zeta = (omega / k - u) / (s * np.sqrt(2))
        total += n / (k * s) ** 2 * (1 + 1j * np.sqrt(np.pi) * zeta * wofz(zeta))
    return total


def faddeeva_root(parts, k, guess):
    return newton(lambda omega: dielectric(parts, k, omega), guess, tol=1e-12)


@pytest.mark.parametrize("points", [64, 128, 2048])
def test_landau_roots_from_weak_to_strong_damping(points):
    dispersion = Dispersion([tabulated(maxwellians((1, 0, 1)), -6, 6, points)])
    for k, guess in [(0.25, 1.1), (0.5, 1.4 - 0.15j), (0.75, 1.7 - 0.5j), (1, 2 - 0.85j)]:
        exact = faddeeva_root([(1, 0, 1)], k, guess + 0j)
        assert dispersion.root(k).value == pytest.approx(exact, rel=1e-5)


@pytest.mark.parametrize(
    ("parts", "k", "guess"),
    [
        ([(0.5, 2.4, 1), (0.5, -2.4, 1)], 0.2, 0.2j),
        ([(0.9, 0, 1), (0.1, 4.5, 0.5)], 0.3, 1 + 0.2j),
        ([(0.9, 0, 1), (0.1, -4.5, 0.5)], 0.3, -1 + 0.2j),
    ],
)
def test_the_fastest_growing_root_needs_no_guess(parts, k, guess):
    root = Dispersion([tabulated(maxwellians(*parts), -9, 9, 128)]).root(k)
    assert root.value == pytest.approx(faddeeva_root(parts, k, guess), rel=1e-6)


@pytest.mark.parametrize("k", [0.2, 0.5, 1])
def test_lorentzian(k):
    width = 0.5
    species = tabulated(lambda v: width / np.pi / (v**2 + width**2), -60, 60, 4096)
    exact = 1 - 1j * k * width
    assert Dispersion([species]).root(k, near=1.02 * exact).value == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize(
    ("f", "points", "k", "near"),
    [
        (maxwellians((1, 0, 1)), 16, 1, 2.05 - 0.85j),
        (maxwellians((1, 0, 1)), 128, 30, 21 - 109j),
        (lambda v: (np.abs(v) < 1.1) / 2.2, 64, 1, 1.49),
    ],
)
def test_a_root_that_the_table_does_not_determine_is_refused(f, points, k, near):
    with pytest.raises(NoRootError, match="trusted"):
        Dispersion([tabulated(f, -6, 6, points)]).root(k, near)


def colliding_root(model, nu, k, guess, drift=0):
    species = tabulated(maxwellians((1, drift, 1)), -12, 12, 200)
    collisions = CollidingMaxwellian(model, nu, 1, drift, 1)
    return Dispersion([replace(species, collisions=collisions)]).root(k, guess).value


# The eigenvalues of the equation in Hermite functions.
@pytest.mark.parametrize(
    ("model", "nu", "exact"),
    [
        ("dougherty", 0.01, 1.412715 - 0.146404j),
        ("dougherty", 0.1, 1.388729 - 0.105369j),
        ("lenard-bernstein", 0.1, 1.364254 - 0.210741j),
        ("bgk", 20, 1.323108 - 0.005336j),
        ("dougherty", 5, 1.323289 - 0.007100j),
    ],
)
def test_collisions_give_the_eigenvalues_in_any_frame(model, nu, exact):
    assert colliding_root(model, nu, 0.5, exact) == pytest.approx(exact, abs=1e-6)
    assert colliding_root(model, nu, 0.5, exact + 1, 2) == pytest.approx(exact + 1, abs=1e-6)


@pytest.mark.parametrize("model", ["dougherty", "lenard-bernstein", "bgk", "krook"])
@pytest.mark.parametrize("k", [0.05, 0.3, 0.5, 1])
def test_the_root_is_continuous_in_nu_and_starts_at_landaus(model, k):
    landau = faddeeva_root([(1, 0, 1)], k, np.sqrt(1 + 3 * k * k) - 0.8j * k**3)
    assert colliding_root(model, 1e-9, k, landau) == pytest.approx(landau, abs=1e-6)
    # Here drag and diffusion change from the integral to the continued fraction.
    below, above = (colliding_root(model, 0.02 * k * (1 + e), k, landau) for e in (-1e-6, 1e-6))
    assert below == pytest.approx(above, abs=1e-6)


@pytest.mark.parametrize(
    ("nu", "k", "exact"),
    [
        (3, 2.2, [4.0189 - 0.4506j, -4.0189 - 0.4506j, -0.5691j]),
        (1, 2.2, [4.195 - 0.995j, -4.195 - 0.995j]),
        (10, 0.4, [-0.01254j]),
    ],
)
def test_sound_and_the_entropy_mode_of_strong_collisions_are_found(nu, k, exact):
    """The values are eigenvalues in Hermite functions."""
    species = tabulated(maxwellians((1, 0, 1)), -8, 8, 64)
    collisions = CollidingMaxwellian("dougherty", nu, 1, 0, 1)
    roots = Dispersion([replace(species, collisions=collisions)]).roots(k)
    for value in exact:
        assert any(root.value == pytest.approx(value, rel=1e-3) for root in roots[:3])


@pytest.mark.parametrize("seed", range(25))
def test_no_growing_root_of_random_beams_is_missed(seed):
    """The turns of the dielectric function about 0, just above the real axis, count them."""
    random = np.random.default_rng(seed)
    parts = random.uniform([0.05, -5, 0.15], [1, 5, 1], size=(random.integers(2, 5), 3))
    k, above = random.uniform(0.05, 0.6), 1e-3
    line = k * np.linspace(-200, 200, 400_001) + 1j * above
    turns = np.diff(np.unwrap(np.angle(dielectric(parts, k, line)))).sum() / (2 * np.pi)
    roots = Dispersion([tabulated(maxwellians(*parts), -12, 12, 1024)]).roots(k)
    growing = [root.value for root in roots if root.value.imag > above]
    assert len(growing) == round(turns)
    assert growing == pytest.approx([faddeeva_root(parts, k, root) for root in growing], rel=1e-5)
    assert np.all(np.diff([root.value.imag for root in roots]) < 1e-3)


@pytest.mark.parametrize("count", [4, 60])
def test_the_branches_of_two_cold_beams_pass_their_cutoff(count):
    """omega^2 = k^2 + 1/2 +- sqrt(2 k^2 + 1/4), which is negative for k < 1."""
    ks = np.linspace(0.3, 1.6, count)
    beams = tabulated(maxwellians((0.5, 1, 0.004), (0.5, -1, 0.004)), -1.1, 1.1, 2048)
    branches = follow_branches(Dispersion([beams]), ks)
    slow = np.sqrt(ks**2 + 0.5 - np.sqrt(2 * ks**2 + 0.25) + 0j)
    assert branches[:, 0].imag == pytest.approx(slow.imag, abs=2e-3)
    assert np.abs(branches[:, 0].real) == pytest.approx(slow.real, abs=2e-3)
    fast = np.sqrt(ks**2 + 0.5 + np.sqrt(2 * ks**2 + 0.25))
    assert np.nanmin(np.abs(branches - fast[:, None]).max(axis=0)) < 1e-3


def test_the_jeans_branch_goes_on_through_zero():
    gravity = Dispersion([tabulated(maxwellians((1, 0, 1)), -8, 8, 256, strength=-1)])
    ks = np.array([0.5, 1, 1.5])
    branch = follow_branches(gravity, ks)[:, 0]
    assert branch[1] == pytest.approx(0, abs=1e-5)
    assert np.abs(dielectric([(-1, 0, 1)], ks, branch)).max() < 1e-5
    assert branch[0].imag > 0 > branch[2].imag
